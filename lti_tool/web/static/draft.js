// Saves what a student types, and hands it in without leaving the page, so that a failure loses nothing.
import { keepUnsaved, recallUnsaved } from "./draft-store.js";
import { swap } from "./live.js";

const FIRST_AFTER = 1500;
// A whole class types at once, so each student saves seldom. Leaving the page saves the rest.
const AT_MOST_EVERY = 15000;
const HAND_IN_AGAIN_AFTER = 3000;
// Longer than the server waits for its database.
const GIVE_UP_AFTER = 75000;
// Browsers let a request outlive its page only while it is small.
const KEEPALIVE_BYTES = 60000;
const TROUBLES = ["failed", "unsent", "expired", "changed"];

const form = () => document.getElementById("answers");
const storageKey = form().dataset.storage;
// Texts are dated by the server's clock, so that those of two tabs or devices can be compared.
const clockOffset = Number(form().dataset.now) - Date.now();
// By box name: its text, and when that was typed. `unsaved` has those that the server lacks.
const typed = {};
const unsaved = recallUnsaved(storageKey);
let draftTimer = null;
let lastDraft = -Infinity;
let handInTimer = null;
let handInWanted = false;
let sending = false;
let cutOff = Object.keys(unsaved).length > 0;

function show(name) {
  const state = document.getElementById("draft-state");
  if (!state) return;
  state.textContent = state.dataset[name] ?? "";
  state.dataset.showing = name;
  state.className = TROUBLES.includes(name) ? "gap notice bad" : "gap";
}

function backUp() {
  keepUnsaved(storageKey, cutOff || !navigator.onLine ? unsaved : {});
}

function fieldsOf(texts) {
  return Object.entries(texts).flatMap(([name, { text, at }]) => [
    [name, text],
    [name.replace("answer", "typed"), at],
  ]);
}

// Resolves to null where no reply came.
async function post(url, body, options = {}) {
  const headers = { "X-Groupgrade-Token": body.get("token") };
  const signal = AbortSignal.timeout(GIVE_UP_AFTER);
  const reply = await fetch(url, { method: "POST", body, headers, signal, ...options })
    .then(async (response) => ({ status: response.status, text: await response.text() }))
    .catch(() => null);
  cutOff = ![200, 204, 409].includes(reply?.status);
  backUp();
  return reply;
}

function noteSaved(sent) {
  for (const name of Object.keys(sent)) {
    if (unsaved[name] === sent[name]) delete unsaved[name];
  }
  backUp();
}

const anyUnsaved = () => Object.keys(unsaved).length > 0;

async function saveDraft() {
  clearTimeout(draftTimer);
  draftTimer = null;
  if (!form() || !anyUnsaved()) return;
  lastDraft = performance.now();
  const sent = { ...unsaved };
  const { token, prompts } = form().elements;
  const body = new URLSearchParams([["token", token.value], ["prompts", prompts.value], ...fieldsOf(sent)]);
  const reply = await post(form().dataset.draft, body, { keepalive: String(body).length < KEEPALIVE_BYTES });
  // 409: saved, but the teacher has changed the questions.
  if ([204, 409].includes(reply?.status)) noteSaved(sent);
  if (anyUnsaved()) scheduleDraft();
  if (handInWanted || !Object.keys(typed).length) return;
  const outcomes = { 204: anyUnsaved() ? "" : "saved", 401: "expired", 409: "changed" };
  show(outcomes[reply?.status] ?? "failed");
}

function scheduleDraft() {
  draftTimer ??= setTimeout(saveDraft, Math.max(FIRST_AFTER, lastDraft + AT_MOST_EVERY - performance.now()));
}

async function handIn() {
  clearTimeout(handInTimer);
  if (sending || !handInWanted) return;
  sending = true;
  const sent = { ...typed };
  const body = new URLSearchParams(new FormData(form()));
  for (const [name, value] of fieldsOf(sent)) body.set(name, value);
  const reply = await post(form().action, body);
  sending = false;

  const page = new DOMParser().parseFromString(reply?.text ?? "", "text/html");
  if (page.getElementById("work")) return showOutcome(page, reply.status === 200, sent);
  if ([401, 403].includes(reply?.status)) {
    handInWanted = false;
    return show("expired");
  }
  show("unsent");
  handInTimer = setTimeout(handIn, HAND_IN_AGAIN_AFTER);
}

// The page that came back has the receipt or the refusal, and every text that was sent.
function showOutcome(page, accepted, sent) {
  handInWanted = false;
  if (accepted || !page.getElementById("answers")) noteSaved(sent);
  for (const name of Object.keys(typed)) {
    if (!unsaved[name]) delete typed[name];
  }
  swap(page);
  restoreUnsaved();
  scrollTo(0, 0);
}

function restoreUnsaved() {
  for (const [name, entry] of Object.entries(unsaved)) {
    const box = form()?.elements[name];
    if (!box) {
      // Its question was removed. The server keeps it as a draft.
      typed[name] = entry;
    } else if (entry.at < Number(box.dataset.at)) {
      // Another tab or device has saved a later text since.
      delete unsaved[name];
    } else {
      box.value = entry.text;
      typed[name] = entry;
    }
  }
  backUp();
  if (anyUnsaved()) scheduleDraft();
}

document.addEventListener("input", ({ target }) => {
  if (target.form !== form()) return;
  // An edit is later than the text that it changes, whatever has happened to the clock.
  const before = typed[target.name]?.at ?? Number(target.dataset.at);
  const at = Math.max(Date.now() + clockOffset, before + 1);
  typed[target.name] = unsaved[target.name] = { text: target.value, at };
  backUp();
  if (document.getElementById("draft-state").dataset.showing === "saved") show("");
  scheduleDraft();
});

document.addEventListener("submit", (event) => {
  if (event.target !== form()) return;
  event.preventDefault();
  handInWanted = true;
  show("sending");
  handIn();
});

document.addEventListener("visibilitychange", () => document.hidden && saveDraft());
addEventListener("online", () => (handInWanted ? handIn() : saveDraft()));

addEventListener("beforeunload", (event) => {
  if (!handInWanted && !anyUnsaved()) return;
  // A hand-in that is still on its way may be lost with the page.
  cutOff ||= handInWanted;
  backUp();
  saveDraft();
  event.preventDefault();
});

restoreUnsaved();
