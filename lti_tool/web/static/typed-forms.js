// A form with typed text leaves its page only once the server has been seen to answer. The browser's own error page
// would take the text with it.

const PATIENCE = 10000;
const probe = document.querySelector("link[rel=icon]").href;
const checking = new Set();
let cleared = null;

async function serverAnswers() {
  const options = { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(PATIENCE) };
  return fetch(probe, options).then((reply) => reply.ok, () => false);
}

// On the window, so that it comes after the pages that send their own forms.
addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented || form === cleared || !form.querySelector("textarea")) return;
  event.preventDefault();
  if (checking.has(form)) return;
  checking.add(form);
  const reachable = await serverAnswers();
  checking.delete(form);
  const notice = document.getElementById("offline");
  notice.hidden = reachable;
  if (!reachable) return notice.scrollIntoView();
  cleared = form;
  form.requestSubmit(submitter);
  cleared = null;
});
