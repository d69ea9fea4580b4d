// Shows what colleagues and the worker have done. The answers on show are never swapped for others unasked.
import { placeOf, show } from "./grading-show.js";
import { quietSince, startled } from "./grading-steps.js";
import { isTouched } from "./grading-ticks.js";
import { load } from "./live.js";

const [WHILE_BUSY, OTHERWISE] = [400, 2000];
const membersIn = (page) => page.getElementById("board").dataset.members;

async function look() {
  const [since, { pulse, pulseUrl }] = [quietSince(), document.getElementById("heading").dataset];
  if (since === null || document.hidden) return;
  const beat = await load(pulseUrl);
  if (!beat.ok || beat.page.body.textContent === pulse) return;
  const reply = await load(placeOf({ url: location.href }));
  if (!reply.ok || quietSince() !== since) return;

  const [before, after] = [membersIn(document), membersIn(reply.page)];
  const differs = Boolean(before) && before !== after;
  if (!before && after) startled();
  // A threshold or a tick that she is choosing would jump back.
  const choosing = isTouched() || document.activeElement.matches("#board [type=range], #apply");
  const spared = ["error", "clash", "status", ...(differs || choosing ? ["board", "tools", "onward"] : [])];
  // The marks at the side go with the criterion on show.
  if (differs && !reply.page.querySelector("#marks *")) spared.push("marks");
  show(reply.page, { spared });
  if (differs) document.getElementById("stale").hidden = false;
  else history.replaceState(null, "", placeOf(reply));
}

(async () => {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, document.querySelector("[data-busy]") ? WHILE_BUSY : OTHERWISE));
    await look().catch(() => {});
  }
})();
