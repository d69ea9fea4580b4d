// Shows the page afresh once what it was waiting for has happened. page.js keeps the waiting region up to date.
const state = () => document.querySelector("[data-waiting]")?.dataset.waiting;
const first = state();

document.addEventListener("swapped", () => {
  if (state() !== first || (first && !document.querySelector("[data-busy]"))) location.reload();
});
