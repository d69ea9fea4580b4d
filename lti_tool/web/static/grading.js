// The grading page without page loads, and its keys. Everything also works as plain links and forms.
import { load, swap } from "./live.js";

const main = document.querySelector("main");
const selected = () => document.querySelector("[name=target]:checked");

async function go(url, body) {
  // A second key press before the first has shown its effect would act on what the teacher has not seen.
  if (main.ariaBusy) return;
  main.ariaBusy = "true";
  const offline = document.getElementById("offline");
  try {
    const reply = await load(url, body);
    const moved = selected()?.id;
    // A proxy's error page has none of our regions.
    offline.hidden = Boolean(reply.page.getElementById("error"));
    swap(reply.page);
    if (reply.ok) history.replaceState(null, "", reply.url);
    // She may have moved on while the mark was being saved.
    const row = (body && document.getElementById(moved)) || selected();
    if (row) row.checked = true;
    row?.focus({ preventScroll: true });
  } catch {
    offline.hidden = false;
  } finally {
    main.ariaBusy = null;
  }
}

document.addEventListener("submit", (event) => {
  if (!event.target.closest("[data-live]")) return;
  event.preventDefault();
  go(event.target.getAttribute("action"), new URLSearchParams(new FormData(event.target, event.submitter)));
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-live] a:not([data-leave])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.href);
});

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=radio])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  // Enter on a row would otherwise press the first mark.
  if (event.key === "Enter" && event.target.name === "target") event.preventDefault();
  const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (control && !event.repeat) {
    event.preventDefault();
    control.click();
  }
});

selected()?.focus({ preventScroll: true });
