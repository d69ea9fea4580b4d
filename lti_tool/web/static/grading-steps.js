// What the teacher does, carried out in order however fast she goes.
//
// A mark is bound to its row when she presses it, and shows at once. One pressed while the page is on its way
// elsewhere has no row that she has seen, so it is held until she confirms it. So is whatever follows a refusal.
import { erase, goHome, keyOf, pencil, selected } from "./grading-rows.js";
import { load, swap } from "./live.js";

const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");

/** A step is a request { url, body, moves, mark } or a key that had to wait { label, run, marks }. */
let waiting = [];
let current = null;
let held = false;
let replaying = false;
let begun = 0;
let unseenUntil = 0;

/** How many requests have begun, or null while anything is unfinished. */
export const quietSince = () => (current || waiting.length ? null : begun);
export const isHeld = () => held;
const leaving = () => [current, ...waiting].some((step) => step && (step.moves || step.run));

/** Run a key's action now, or in its turn if the page is about to change. `settled` waits for every reply. */
export function press(label, run, { marks = false, settled = false } = {}) {
  if (held) discard();
  // A key that is having its turn has nothing left to wait for.
  if (!replaying && (leaving() || (settled && current))) waiting.push({ label, run, marks });
  else run();
}

/** The answers on show have just been replaced unasked: a mark in the next moment was meant for the old ones. */
export function startled() {
  unseenUntil = performance.now() + 700;
}

export function follow(url) {
  add({ url, moves: true, label: "→" });
}

export function send(form, button) {
  const url = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const body = new URLSearchParams(new FormData(form, button));
  const label = (button?.querySelector("strong") ?? button)?.textContent.trim() ?? "↵";
  const panel = (button ?? form).closest("details");
  // Her next keys are meant for the answers. A form that is refused comes back open.
  if (panel) {
    panel.open = false;
    goHome();
  }
  if (button?.name !== "mark") return add({ url, body, label, panel, moves: true, settles: button?.name === "clash" });
  // A click is as blind as a key if the page is on its way elsewhere.
  if (!replaying && ((!held && leaving()) || performance.now() < unseenUntil)) {
    waiting.push({ label, marks: true, run: () => byId(button.id)?.click() });
    return work();
  }
  const mark = { name: label, tone: button.className };
  add({ url, body, label, mark, moves: form.matches("[data-advances]") });
  pencil(body.get("target").split(":")[0], mark);
}

export function resume() {
  if (waiting[0]) waiting[0].marks = false;
  hold(false);
  goHome();
  work();
}

export function discard() {
  waiting = [];
  hold(false);
  erase();
  goHome();
}

function add(step) {
  if (held && !step.settles) discard();
  // A key that waited keeps its place, and so does the answer to a clash.
  if (replaying || step.settles) waiting.unshift(step);
  else waiting.push(step);
  hold(false);
  work();
}

function hold(on) {
  held = on && waiting.length > 0;
  byId("held").hidden = !held;
  byId("held-keys").textContent = waiting.map((step) => step.label).join(", ");
}

async function work() {
  if (main.ariaBusy) return;
  main.ariaBusy = "true";
  while (waiting.length && !held) {
    if (waiting[0].marks) {
      hold(true);
    } else if (waiting[0].run) {
      replaying = true;
      waiting.shift().run();
      replaying = false;
    } else {
      current = waiting.shift();
      const done = await request(current);
      current = null;
      if (!done) hold(true);
    }
  }
  main.ariaBusy = null;
}

async function request(step) {
  begun++;
  const url = new URL(step.url, location.href);
  if (step.body) {
    // The form may be older than the page around it: an open one is left alone by updates.
    url.search = location.search;
    if (selected()) url.searchParams.set("at", keyOf(selected()));
  }
  const reply = await load(url, step.body).catch(() => null);
  // A proxy's error page has none of our regions.
  byId("offline").hidden = Boolean(reply?.page.getElementById("error"));
  if (!byId("offline").hidden) {
    // Giving a mark twice does no harm, so it can wait for another try.
    if (step.mark) waiting.unshift(step);
    if (step.panel) step.panel.open = true;
    return false;
  }
  // A page that only says what went wrong brings no rows to replace the pencilled ones.
  erase();
  show(reply.page, step);
  if (reply.ok) history.replaceState(null, "", placeOf(reply));
  else byId("keep")?.focus();
  return reply.ok;
}

/** The address of what is on show. Without its group, an update would open the first ungraded one instead. */
export function placeOf({ url }) {
  const place = new URL(url);
  for (const name of ["did", "moved"]) place.searchParams.delete(name);
  const group = byId("answers")?.dataset.scroll;
  if (group) place.searchParams.set("group", group);
  return place;
}

/** Put a fresh page's regions in place of ours, except `spared` and a form that she has open. */
export function show(page, { moves = false, panel = null, spared = [] } = {}) {
  const [row, focused] = [selected()?.id, document.activeElement];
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
  for (const { mark, body } of waiting) if (mark) pencil(body.get("target").split(":")[0], mark);

  const refused = panel && document.querySelector("#marks details[open] input[name=name]");
  const busyElsewhere = document.activeElement.closest("#search, #thresholds, details[open]");
  if (refused) refused.focus();
  else if (moves ? !busyElsewhere : !focused.isConnected && document.activeElement === document.body) goHome();
  if (moves) document.querySelector("#groups [aria-current]")?.scrollIntoView({ block: "nearest" });
  if (moves && focused.id !== "q" && !page.getElementById("q")?.value && byId("q")) byId("q").value = "";
}

history.replaceState(null, "", placeOf({ url: location.href }));

addEventListener("beforeunload", (event) => {
  if ([current, ...waiting].some((step) => step?.mark)) event.preventDefault();
});
