// Holds texts that the server could not be given, so that they survive a reload. Nothing is kept while saving works,
// and nothing outlasts the browser's session, because the computer may be shared.

// Where third-party cookies are blocked a frame has no storage, but may still have a partitioned cookie.
const COOKIE_ATTRIBUTES = "Path=/v/; Secure; SameSite=None; Partitioned";

export function recallUnsaved(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key)) ?? {};
  } catch {
    const cookie = document.cookie.split("; ").find((pair) => pair.startsWith(`${key}=`));
    return JSON.parse(new URLSearchParams(cookie).get(key)) ?? {};
  }
}

// A browser ignores a cookie of more than 4 kB. Asking before the page is left is then the only guard.
export function keepUnsaved(key, texts) {
  const value = Object.keys(texts).length ? JSON.stringify(texts) : null;
  try {
    if (value) sessionStorage.setItem(key, value);
    else sessionStorage.removeItem(key);
  } catch {
    const pair = value ? new URLSearchParams({ [key]: value }) : `${key}=; Max-Age=0`;
    document.cookie = `${pair}; ${COOKIE_ATTRIBUTES}`;
  }
}
