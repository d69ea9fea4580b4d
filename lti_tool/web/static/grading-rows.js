// The rows of the open group, and which of them is chosen.

const rows = () => [...document.querySelectorAll("#answers [type=radio][name=target]")];
const lineOf = (row) => row.closest(".line");

export const selected = () => document.querySelector("#answers [name=target]:checked");
export const keyOf = (row) => row.value.split(":")[0];

export function choose(row) {
  if (!row) return;
  row.checked = true;
  row.focus({ preventScroll: true });
  lineOf(row).scrollIntoView({ block: "nearest" });
}

/** Put the focus where the keys act: on the chosen row, or on what the page shows instead of rows. */
export function goHome() {
  if (selected()) choose(selected());
  else document.querySelector("[data-home]")?.focus();
}

export function step(by) {
  const all = rows();
  const at = all.indexOf(selected());
  const row = all[Math.max(0, Math.min(all.length - 1, at + by))];
  // Rows that are not shown yet lie between these two, and going down must not skip them.
  const rest = by === 1 && (selected()?.closest(".wording, .answer")?.nextElementSibling ?? null);
  if (rest && rest.matches(".rest")) return rest.click();
  choose(row);
}

/** Choose the next ungraded row below, if it is on show. From the group's own row, she means the next group. */
export function stepToUngraded() {
  const from = selected();
  if (!from || lineOf(from).matches(".cluster")) return false;
  const stops = [...document.querySelectorAll("#answers :is(label.line, .rest)")];
  // Going wording by wording must not land on a whole subgroup, where the next digit would do far more.
  const kind = lineOf(from).matches(".subcluster") ? "[data-ungraded]:not(.cluster)" : "[data-ungraded]:not(.cluster, .subcluster)";
  const below = stops.slice(stops.indexOf(lineOf(from)) + 1);
  const next = below.find((stop) => stop.matches(kind) && !`${keyOfStop(stop)}-`.startsWith(`${keyOf(from)}-`));
  // Behind "Show more" only the server knows which is next.
  if (!next || next.matches(".rest")) return false;
  choose(next.querySelector("input"));
  return true;
}

/** The key of a row, or of the list that a "Show more" link belongs to. */
const keyOfStop = (stop) => (stop.matches(".rest") ? stop.id.replace("rest-", "") : keyOf(stop.querySelector("input")));

/** Show a mark on a row while it is being saved. */
export function pencil(key, { name, tone }) {
  const row = document.getElementById(`at-${key}`);
  const place = row ? lineOf(row).querySelector(".chips") : document.querySelector("#asked .eyebrow");
  const chip = Object.assign(document.createElement("span"), { className: `chip pencilled ${tone}`, textContent: name });
  if (row) place.replaceChildren(chip);
  else if (document.querySelector(`#answers [name=target][value^="${key}:"]`)) place.append(" ", chip);
  for (const covered of rows()) {
    if (`${keyOf(covered)}-`.startsWith(`${key}-`)) lineOf(covered).removeAttribute("data-ungraded");
  }
}

export function erase() {
  for (const chip of document.querySelectorAll(".pencilled")) chip.remove();
}
