// The grading page without page loads. Everything also works as plain links and forms.
import "./grading-pulse.js";
import "./grading-thresholds.js";
import "./grading-ticks.js";
import { goOn } from "./grading-keys.js";
import { goHome } from "./grading-rows.js";
import { discard, follow, resume, send } from "./grading-steps.js";

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.closest("main")) return;
  event.preventDefault();
  if (form.id !== "search") return send(form, event.submitter);
  const query = new URLSearchParams(new FormData(form));
  const mode = new URLSearchParams(location.search).get("mode");
  if (mode) query.set("mode", mode);
  follow(`${form.action}?${query}`);
  // Otherwise the next digit would be typed into the search.
  document.activeElement.blur();
});

/** Two clicks within so many milliseconds and pixels are a double click. */
const DOUBLE_CLICK = { time: 400, distance: 4 };
let lastClick = null;

function repeats(click) {
  const previous = lastClick;
  lastClick = click;
  if (click.detail > 1) return true;
  if (!previous || click.timeStamp - previous.timeStamp > DOUBLE_CLICK.time) return false;
  return Math.hypot(click.clientX - previous.clientX, click.clientY - previous.clientY) <= DOUBLE_CLICK.distance;
}

document.addEventListener("click", (event) => {
  // The second half of a double click would act on whatever the first has put under the pointer. Keys have no `detail`.
  if (event.detail && repeats(event) && event.target.closest("main button:not([data-cycle])")) return event.preventDefault();
  if (event.target.closest("#resume, #retry")) return resume();
  if (event.target.closest("#discard, #give-up")) return discard();
  const link = event.target.closest("main a:not([data-leave], .attached)");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.id === "following") goOn();
  else follow(link.id === "refresh" ? location.href : link.href, { settles: link.id === "keep" });
});

goHome();
