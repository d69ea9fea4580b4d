// Updates parts of the page from a fresh copy rendered by the server, keeping the scroll position and the focus.

const token = document.querySelector("meta[name=token]").content;

export async function load(url, body) {
  const reply = await fetch(url, { method: body ? "POST" : "GET", body, headers: { "X-Groupgrade-Token": token } });
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  return { page, ok: reply.ok, url: reply.url };
}

export function swap(page, regions = document.querySelectorAll("[data-region]")) {
  const focused = document.activeElement?.id;
  const scrolled = [...document.querySelectorAll("[data-scroll]")].map((box) => [box, box.scrollTop]);
  for (const region of regions) {
    const fresh = page.getElementById(region.id);
    if (fresh) region.replaceWith(fresh);
  }
  for (const [old, top] of scrolled) {
    const box = document.getElementById(old.id);
    if (box?.dataset.scroll === old.dataset.scroll) box.scrollTop = top;
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  document.dispatchEvent(new Event("swapped"));
}
