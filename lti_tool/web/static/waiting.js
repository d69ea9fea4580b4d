// While the page waits for the LMS, shows the progress. Shows the page afresh once there is something else to see.
import { load, swap } from "./live.js";

const EVERY = 400;
const waiting = (page) => page.querySelector("[data-waiting]");
const first = waiting(document)?.dataset.waiting;

while (waiting(document)?.querySelector("[data-busy]")) {
  await new Promise((resolve) => setTimeout(resolve, EVERY));
  const page = document.hidden ? null : (await load(location.href).catch(() => null))?.page;
  // Without this element it is a proxy's page, and the tool will be back.
  if (!page?.querySelector("main")) continue;
  if (waiting(page)?.dataset.waiting !== first) {
    location.reload();
    break;
  }
  swap(page, [waiting(document)]);
}
