// Says which of her actions are not saved yet, and why.

const NOTICES = ["held", "unsent", "saving"];
const byId = (id) => document.getElementById(id);

/** Show one of the notices, or none, with the labels of the steps that it is about. */
export function announce(shown, steps) {
  const labels = steps.map((step) => step.label).join(", ");
  for (const name of NOTICES) {
    byId(name).hidden = name !== shown;
    const list = byId(`${name}-keys`);
    // A screen reader would read an unchanged alert again at each retry.
    if (name === shown && list.textContent !== labels) list.textContent = labels;
  }
  byId("offline").hidden = shown !== "unsent";
}
