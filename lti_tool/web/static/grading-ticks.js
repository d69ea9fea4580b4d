// Ticks and passages: changing a line of an answer's sheet, and opening the whole of an answer.
import { goHome, selected } from "./grading-rows.js";

/** In pixels: a line of which this much shows has been seen. */
const A_LINE = 20;

/** Whether she has changed the sheet on show, which the server does not know yet. */
export const isTouched = () => Boolean(document.querySelector("#answers[data-touched]"));

/** Show or hide what stands around the passage of the card, or of the chosen row. */
export function toggleWhole() {
  const around = selected()?.closest(".line") ?? document.getElementById("asked");
  const isOpen = around.toggleAttribute("data-whole");
  const button = document.querySelector("#whole[aria-expanded]");
  if (button) button.ariaExpanded = isOpen;
  if (selected()) around.scrollIntoView({ block: "nearest" });
}

/** Confirm what is on show. In a low frame, lines that she cannot have seen are first brought into view. */
export function enter() {
  const lines = document.getElementById("lines");
  const last = lines && [...lines.querySelectorAll(".tick")].at(-1);
  const isHidden = last && last.getBoundingClientRect().top + A_LINE > lines.getBoundingClientRect().bottom;
  if (isHidden) lines.scrollTop += lines.clientHeight - A_LINE;
  else document.querySelector("[data-enter]")?.click();
}

function nextLevel(line) {
  const levels = [...line.querySelectorAll("[type=radio]")];
  const at = levels.findIndex((level) => level.checked);
  levels[(at + 1) % levels.length].click();
}

function light(line) {
  for (const passage of document.querySelectorAll("mark[data-for]")) {
    passage.classList.toggle("lit", passage.dataset.for.split(" ").includes(line?.dataset.passage));
  }
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-cycle]")) nextLevel(target.closest(".tick"));
  if (!target.closest("#whole")) return;
  toggleWhole();
  goHome();
});

document.addEventListener("input", ({ target }) => {
  if (!target.closest("#lines")) return;
  target.form.dataset.touched = "";
  const line = target.closest(".tick");
  if (!line) return;
  line.classList.add("touched");
  line.scrollIntoView({ block: "nearest" });
  light(line);
});

for (const type of ["pointerover", "focusin"]) {
  document.addEventListener(type, ({ target }) => target.closest?.("#board.sheet") && light(target.closest(".tick")));
}
