// The grading page's keys. Letters and digits can be turned off; the others always work.
import { goHome, keyOf, selected, step, stepToUngraded } from "./grading-rows.js";
import { discard, follow, isHeld, isStuck, press, resume } from "./grading-steps.js";
import { enter, toggleWhole } from "./grading-ticks.js";

const find = (selector) => document.querySelector(selector);
const control = (key) => find(`[data-key="${CSS.escape(key)}"]`);

/** Other keys for an item's two marks. */
const TICKS = { y: "1", x: "0" };

const ON_A_ROW = {
  ArrowDown: ["↓", () => step(1)],
  ArrowUp: ["↑", () => step(-1)],
  Home: ["⇱", () => step(-Infinity)],
  End: ["⇲", () => step(Infinity)],
  ArrowLeft: ["←", () => find("#groups [aria-current]")?.previousElementSibling?.click()],
  ArrowRight: ["→", () => find("#groups [aria-current]")?.nextElementSibling?.click()],
  // A student's row folds its wording again.
  Enter: ["↵", () => selected() && document.getElementById(`more-${keyOf(selected()).replace(/-a\d+$/, "")}`)?.click()],
};

function openPanel(summary, field = "input:not([type=hidden]), textarea, button") {
  if (!summary) return;
  summary.parentElement.open = true;
  summary.parentElement.querySelector(field).focus();
  summary.parentElement.scrollIntoView({ block: "nearest" });
}

function search(box) {
  box.focus();
  box.select();
}

function editMark() {
  const chip = selected()?.closest(".line").querySelector("[data-mark]");
  if (chip) openPanel(find(`#edit-${chip.dataset.mark}`), "textarea");
}

/** "Next ungraded". Where the page cannot tell, the server is asked, once it has all her marks. */
export function goOn() {
  press("N", () => stepToUngraded() || press("N", leaveRow, { settled: true }));
}

function leaveRow() {
  const link = control("n");
  const { next } = find("#onward").dataset;
  if (link?.matches("[data-leave]")) link.click();
  else if (next && selected()) follow(`${next}&at=${keyOf(selected())}`);
  else if (link) follow(link.href);
}

/** Returns whether the key is one of ours. */
function shortcut(key) {
  if (key in TICKS && find("#judge-has")) return shortcut(TICKS[key]);
  const target = control(key);
  if (key === "j" || key === "k") press(key.toUpperCase(), () => step(key === "j" ? 1 : -1));
  else if (key === "e") press("E", editMark, { settled: true });
  else if (key === "n") goOn();
  else if (key === "u" || key === "r") press(key.toUpperCase(), () => control(key).click(), { settled: true });
  else if (/\d/.test(key)) press(target?.querySelector("strong")?.textContent ?? key, () => control(key)?.click(), { marks: true });
  else if (!target) return false;
  else if (key === "/") search(target);
  else if (target.matches("summary")) openPanel(target);
  else press(key.toUpperCase(), () => control(key)?.click(), { settled: true });
  return true;
}

/** Returns whether the key is one that is neither a letter nor a digit, and does something on this page. */
function namedKey({ key, target, repeat }, atHome) {
  const onASheet = target.matches("#lines input, #lines [data-cycle]");
  if (key === "Enter" && (atHome || onASheet) && find("[data-enter]")) {
    if (!repeat) press("↵", enter, { marks: true });
  } else if (key === " " && atHome && find("#whole")) {
    press("␣", toggleWhole);
  } else if (["Backspace", "Delete"].includes(key) && atHome && control("Backspace")) {
    if (!repeat) press("⌫", () => control("Backspace")?.click(), { settled: true });
  } else if (["ArrowLeft", "ArrowRight"].includes(key) && atHome && control(key)) {
    press(ON_A_ROW[key][0], () => control(key)?.click());
  } else {
    return false;
  }
  return true;
}

function inAPanel(event, panel) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return event.target.form?.requestSubmit();
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by || !event.target.matches("button")) return;
  event.preventDefault();
  const buttons = [...panel.querySelectorAll("button")];
  buttons[buttons.indexOf(event.target) + by]?.focus();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const panel = target.closest("details[open]");
  if (key === "Escape") {
    if (panel) panel.open = false;
    return isHeld() ? discard() : goHome();
  }
  if (panel) return inAPanel(event, panel);
  if (target.matches("textarea, select, input[type=search]") || event.ctrlKey || event.metaKey || event.altKey) return;
  const atHome = target === document.body || target.matches("[name=target], [data-home]:not(a, button)");
  // After a click on a mark the arrows go on from the chosen row.
  const onARow = atHome || (key !== "Enter" && target.matches("#side *, #history *"));
  if (atHome && key === "Enter" && isStuck()) {
    event.preventDefault();
    resume();
  } else if (onARow && key in ON_A_ROW && find("#groups")) {
    event.preventDefault();
    press(...ON_A_ROW[key]);
  } else if (namedKey(event, atHome)) {
    event.preventDefault();
  } else if (find("[data-shortcuts]") && key.length === 1 && (!event.repeat || "jk".includes(key))) {
    if (shortcut(key.toLowerCase())) event.preventDefault();
  }
});
