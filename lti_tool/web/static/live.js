// Updates parts of the page from a fresh copy rendered by the server, keeping scroll position, focus and menus.

const token = document.querySelector("meta[name=token]").content;

export async function load(url, body) {
  const reply = await fetch(url, { method: body ? "POST" : "GET", body, headers: { "X-Groupgrade-Token": token } });
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  return { page, ok: reply.ok, status: reply.status, url: reply.url };
}

/** Whether someone has chosen another option than the server sent. */
function isChanged(menu) {
  const sent = menu.querySelector("[selected]") ?? menu.options[0];
  return sent !== undefined && !sent.selected;
}

export function swap(page, regions = document.querySelectorAll("[data-region]")) {
  const focused = document.activeElement?.id;
  const scrolled = [...document.querySelectorAll("[data-scroll]")].map((box) => [box, box.scrollTop]);
  const chosen = [...document.querySelectorAll("select[id]")].filter(isChanged);
  for (const region of regions) {
    const fresh = page.getElementById(region.id);
    if (fresh) region.replaceWith(fresh);
  }
  for (const [old, top] of scrolled) {
    const box = document.getElementById(old.id);
    if (box?.dataset.scroll === old.dataset.scroll) box.scrollTop = top;
  }
  for (const { id, value } of chosen) {
    const option = [...(document.getElementById(id)?.options ?? [])].find((offered) => offered.value === value);
    if (option) option.selected = true;
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  document.dispatchEvent(new Event("swapped"));
}
