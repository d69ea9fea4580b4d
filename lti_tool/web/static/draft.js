// Saves what a student types on the server, and nothing in the browser.

const FIRST_AFTER = 1500;
// A whole class types at once, so each student saves seldom. Leaving the page saves the rest.
const AT_MOST_EVERY = 15000;
// Browsers let a request outlive its page only while it is small.
const KEEPALIVE_BYTES = 60000;

const form = document.getElementById("answers");
const state = document.getElementById("draft-state");
const boxes = [...form.querySelectorAll("textarea")];
const saved = new Map(boxes.map((box) => [box, box.defaultValue]));
const unsaved = () => boxes.filter((box) => box.value !== saved.get(box));
let timer = null;
let saving = null;
let lastSave = -Infinity;
let handingIn = false;

function show(name) {
  state.textContent = state.dataset[name] ?? "";
  state.className = name === "failed" || name === "expired" ? "gap notice bad" : "gap";
}

async function send(changed) {
  const texts = changed.map((box) => [box.name, box.value]);
  const body = new URLSearchParams([["token", form.elements.token.value], ...texts]);
  const keepalive = String(body).length < KEEPALIVE_BYTES;
  const reply = await fetch(form.dataset.draft, { method: "POST", body, keepalive }).catch(() => null);
  if (reply?.status !== 204) return show(reply?.status === 401 ? "expired" : "failed");
  changed.forEach((box, index) => saved.set(box, texts[index][1]));
  show(unsaved().length ? "" : "saved");
}

async function save() {
  clearTimeout(timer);
  timer = null;
  // One at a time, so that an older text never lands after a newer one.
  while (saving) await saving;
  if (handingIn || !unsaved().length) return;
  lastSave = performance.now();
  await (saving = send(unsaved()).finally(() => (saving = null)));
  if (unsaved().length) schedule();
}

function schedule() {
  timer ??= setTimeout(save, Math.max(FIRST_AFTER, lastSave + AT_MOST_EVERY - performance.now()));
}

form.addEventListener("input", () => {
  handingIn = false;
  if (state.textContent === state.dataset.saved) show("");
  schedule();
});

form.addEventListener("submit", (event) => {
  handingIn = true;
  if (!saving) return;
  // A draft that arrived after the hand-in would hide it. One that hangs must not hold the hand-in up.
  event.preventDefault();
  Promise.race([saving, new Promise((resolve) => setTimeout(resolve, FIRST_AFTER))]).then(() => form.submit());
});

document.addEventListener("visibilitychange", () => document.hidden && save());

addEventListener("beforeunload", (event) => {
  if (handingIn || !unsaved().length) return;
  save();
  event.preventDefault();
});
