// Goes on to the LMS once this browser is sure to be recognised on its return. Moodle allows one try per launch.
import { keep } from "./storage.js";

const login = document.getElementById("login");
const { next, visit, token, storage } = login.dataset;

function cookiesWork() {
  try {
    document.cookie = "probe=1; Max-Age=5; Secure; SameSite=None; Partitioned";
    return document.cookie.includes("probe=1");
  } catch {
    return false;
  }
}

if ((await keep(JSON.parse(storage), visit, token)) || cookiesWork()) location.replace(next);
else login.hidden = false;
