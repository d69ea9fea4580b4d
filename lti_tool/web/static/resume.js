// The request came without its cookie: fetch the page again with the stored token, and show that.
import { recall } from "./storage.js";

const resume = document.getElementById("resume");
const token = await recall(JSON.parse(resume.dataset.storage), resume.dataset.visit);

if (token) {
  const page = await (await fetch(location.href, { headers: { "X-Groupgrade-Token": token } })).text();
  document.open();
  document.write(page);
  document.close();
} else {
  resume.hidden = false;
}
