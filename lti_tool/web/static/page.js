// What every page of a visit does: local times, the way to a full window, and following a background task until it ends.
import { load, swap } from "./live.js";
import "./typed-forms.js";

const FOLLOW_EVERY = 400;
const DOUBLE_CLICK = 500;

function showLocalTimes() {
  const style = { dateStyle: "medium", timeStyle: "short" };
  for (const time of document.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, style);
  }
}

showLocalTimes();
document.addEventListener("swapped", showLocalTimes);

document.querySelector("form[data-submit-now]")?.submit();

// Not `scrollIntoView`, which would also move the LMS's page around the frame.
const tab = document.querySelector(".questions [aria-current]");
tab?.parentElement.scrollTo({ left: tab.offsetLeft - (tab.parentElement.clientWidth - tab.offsetWidth) / 2 });

// Browsers ignore `autofocus` in another site's frame.
const wanted = document.querySelector("[data-focus]");
wanted?.focus({ preventScroll: true });
wanted?.scrollIntoView({ block: "nearest" });

const fullWindow = document.getElementById("full-window");
if (fullWindow && window.top !== window) {
  fullWindow.hidden = false;
  fullWindow.addEventListener("submit", () => {
    fullWindow.elements.page.value = location.pathname + location.search + location.hash;
  });
}

// A double click sends a form once. This comes after the scripts that send their own forms, or check first.
let last = {};
addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  const sender = event.submitter ?? event.target;
  if (sender === last.sender && event.timeStamp - last.at < DOUBLE_CLICK) event.preventDefault();
  else last = { sender, at: event.timeStamp };
});

let swaps = 0;
document.addEventListener("swapped", () => swaps++);

async function follow() {
  const region = document.querySelector("[data-busy]")?.closest("[data-follow]");
  if (!region || document.hidden) return;
  const before = swaps;
  const { page, ok } = await load(location.href);
  if (!ok || swaps !== before) return;
  const finished = !page.querySelector("[data-busy]");
  if (finished && region.dataset.follow === "page") {
    // A form that is being filled in is left alone.
    swap(page, document.querySelectorAll("[data-region]:not(:has(details[open]))"));
  } else {
    if (finished) page.querySelector("[data-when-followed]")?.removeAttribute("hidden");
    swap(page, [region]);
  }
}

(async () => {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, FOLLOW_EVERY));
    await follow().catch(() => {});
  }
})();
