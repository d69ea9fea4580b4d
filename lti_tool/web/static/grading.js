// The grading page without page loads. Everything also works as plain links and forms.
import "./grading-keys.js";
import "./grading-pulse.js";
import "./grading-thresholds.js";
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

document.addEventListener("click", (event) => {
  if (event.target.closest("#resume")) return resume();
  if (event.target.closest("#discard")) return discard();
  const link = event.target.closest("main a:not([data-leave])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  follow(link.id === "refresh" ? location.href : link.href);
});

goHome();
