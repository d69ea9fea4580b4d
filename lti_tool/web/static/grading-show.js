// Puts a fresh copy of the grading page in place, without disturbing what she is doing.
import { goHome, keyOf, selected } from "./grading-rows.js";
import { swap } from "./live.js";

const byId = (id) => document.getElementById(id);

/** The address of what is on show. Without its group, an update would open the first ungraded one instead. */
export function placeOf({ url }) {
  const place = new URL(url);
  place.searchParams.delete("did");
  const group = byId("answers")?.dataset.scroll;
  if (group) place.searchParams.set("group", group);
  const answer = document.querySelector("#answers:not(:has([name=shared])) [name=answer]");
  if (answer) place.searchParams.set("answer", answer.value);
  // A row far down a long list is on the page only while the address names it.
  if (selected()) place.searchParams.set("at", keyOf(selected()));
  return place;
}

/** Put a fresh page's regions in place of ours, except `spared` and a form that she has open. */
export function show(page, { moves = false, panel = null, spared = [] } = {}) {
  const row = selected()?.id;
  const focused = document.activeElement;
  const height = () => byId(row)?.getBoundingClientRect().top;
  const before = height();
  // The list of groups to move to goes with the open group, and a half-written mark goes with none.
  const inUse = (region) => region.querySelector("details[open]") && (region.id === "marks" || !moves);
  const keep = (region) => spared.includes(region.id) || inUse(region);
  swap(page, [...document.querySelectorAll("[data-region]")].filter((region) => !keep(region)));
  if (spared.includes("board")) return;
  byId("stale").hidden = true;
  // She may have moved on while the mark was being saved.
  if (!moves && byId(row)) {
    byId(row).checked = true;
    // New marks can make the rows above taller. The chosen one stays where her eyes are.
    byId("answers").scrollTop += height() - before;
  }

  const refused = panel && document.querySelector("#marks details[open] input[name=name], #lines details[open] textarea");
  const busyElsewhere = document.activeElement.closest("#search, #thresholds, details[open]");
  if (refused) refused.focus();
  else if (moves ? !busyElsewhere : !focused.isConnected && document.activeElement === document.body) goHome();
  if (moves) document.querySelector("#groups [aria-current]")?.scrollIntoView({ block: "nearest" });
  if (moves && focused.id !== "q" && !page.getElementById("q")?.value && byId("q")) byId("q").value = "";
}

history.replaceState(null, "", placeOf({ url: location.href }));
