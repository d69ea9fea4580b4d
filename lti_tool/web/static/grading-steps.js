// What the teacher does, carried out in order however fast she goes. Only she can discard any of it.
//
// A mark is bound to its row when she presses it, and shows at once. One pressed while the page is on its way
// elsewhere has no row that she has seen, so it is held until she confirms it. So is whatever follows a refusal.
// A request that gets no answer is sent again, which the server takes as once.
import { announce } from "./grading-notices.js";
import { erase, goHome, keyOf, pencil, selected, stepToUngraded } from "./grading-rows.js";
import { placeOf, show } from "./grading-show.js";
import { load } from "./live.js";

/** Nobody reads a new answer in fewer milliseconds, so a mark in that time is the second half of a double press. */
const GLANCE = 350;
/** The same for answers that changed while she was not expecting it. */
const STARTLE = 700;
const RETRY_EVERY = 3000;
/** Too many requests, and a server or database that is away. */
const PASSING = [429, 502, 503, 504];

const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** A step is a request { url, body, moves, mark } or a key that had to wait { run, marks }. Each has a label. */
let waiting = [];
let current = null;
/** Whether the first waiting step needs her confirmation, and whether it got no answer. */
let held = false;
let unsent = false;
let retryTimer;
let replaying = false;
let begun = 0;
let unseenUntil = 0;

const unfinished = () => [current, ...waiting].filter(Boolean);
const leaving = () => held || unfinished().some((step) => step.moves || step.run);
const rowOf = (step) => step.body.get("target").split(":")[0];

/** How many requests have begun, or null while anything is unfinished. */
export const quietSince = () => (unfinished().length ? null : begun);
export const isHeld = () => held;
export const isStuck = () => held || unsent;

/** Run a key's action now, or in its turn if the page is about to change. `settled` waits for every reply. */
export function press(label, run, { marks = false, settled = false } = {}) {
  const mustWait = leaving() || (settled && unfinished().length > 0);
  // A key that is having its turn has nothing left to wait for.
  if (replaying || !mustWait) run();
  else add({ label, run, marks });
}

/** The answers on show have just been replaced unasked: a mark in the next moment was meant for the old ones. */
export function startled() {
  unseenUntil = performance.now() + STARTLE;
}

export function follow(url, { settles = false } = {}) {
  add({ url, settles, moves: true, label: "→" });
}

export function send(form, button) {
  const url = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const body = new URLSearchParams(new FormData(form, button));
  const label = (button?.querySelector("strong") ?? button)?.textContent.trim() ?? "↵";
  const settles = Boolean(form.closest("#clash"));
  const panel = settles ? document.querySelector("#marks details[open], #lines details[open]") : (button ?? form).closest("details");
  // Her next keys are meant for the answers. A form that is refused comes back open.
  if (panel) {
    panel.open = false;
    goHome();
  }
  if (!["mark", "confirm"].includes(button?.name)) return add({ url, body, label, panel, settles, moves: true });
  // A click is as blind as a key if the page is on its way elsewhere.
  if (!replaying && (leaving() || performance.now() < unseenUntil)) {
    return add({ label, marks: true, run: () => byId(button.id)?.click() });
  }
  const step = { url, body, label, mark: { name: label, tone: button.className }, panel, moves: form.matches("[data-advances]") };
  pencil(rowOf(step), step.mark);
  if (form.matches("[data-steps]")) stepToUngraded();
  add(step);
}

/** She confirms what is held, or asks for another try. */
export function resume() {
  if (held) waiting[0].marks = false;
  held = false;
  goHome();
  work();
}

export function discard() {
  for (const { panel } of waiting) if (panel) panel.open = true;
  waiting = [];
  held = false;
  unsent = false;
  erase();
  goHome();
  tell();
}

function add(step) {
  // A key that waited keeps its place, and so does the answer to a clash.
  if (replaying || step.settles) waiting.unshift(step);
  else waiting.push(step);
  if (step.settles) held = false;
  if (unsent) tell();
  else work();
}

function tell() {
  const steps = unfinished();
  const saving = steps.some((step) => step.body);
  announce(unsent ? "unsent" : held ? "held" : saving ? "saving" : null, steps);
}

async function work() {
  tell();
  if (main.ariaBusy) return;
  main.ariaBusy = "true";
  clearTimeout(retryTimer);
  let goOn = true;
  while (goOn && waiting.length && !held) {
    if (waiting[0].marks) held = true;
    else if (waiting[0].run) replay(waiting.shift());
    else goOn = await attempt(waiting.shift());
    tell();
  }
  if (unsent) retryTimer = setTimeout(work, RETRY_EVERY);
  main.ariaBusy = null;
}

function replay(step) {
  replaying = true;
  step.run();
  replaying = false;
}

/** Returns false if there was no answer. The step is then the first to wait. */
async function attempt(step) {
  current = step;
  begun++;
  const reply = await load(addressOf(step), step.body).catch(() => null);
  // A proxy's error page has none of our regions.
  unsent = !reply?.page.getElementById("error") || PASSING.includes(reply.status);
  if (unsent) waiting.unshift(step);
  else await take(reply, step);
  current = null;
  return !unsent;
}

/** The form may be older than the page around it: an open one is left alone by updates, and so is one that waited. */
function addressOf(step) {
  const url = new URL(step.url, location.href);
  if (!step.body) return url;
  url.search = location.search;
  if (selected()) url.searchParams.set("at", keyOf(selected()));
  const known = document.querySelector("#answers [name=known]");
  if (step.mark && known) step.body.set("known", known.value);
  return url;
}

async function take(reply, step) {
  // A page that only says what went wrong brings no rows to replace the pencilled ones.
  erase();
  show(reply.page, step);
  for (const later of waiting) if (later.mark) pencil(rowOf(later), later.mark);
  if (!reply.ok) {
    held = waiting.length > 0;
    byId("keep")?.focus();
    return;
  }
  history.replaceState(null, "", placeOf(reply));
  if (step.body && document.querySelector("[data-advances]")) await pause(GLANCE);
}

addEventListener("online", () => unsent && work());

addEventListener("beforeunload", (event) => {
  if (unfinished().some((step) => step.body || step.marks)) event.preventDefault();
});
