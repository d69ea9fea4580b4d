// Tells the server how long ago the files were saved. An age holds even where this computer's clock is wrong.

const form = document.querySelector("[name=age]").form;

form.addEventListener("submit", () => {
  const saved = new FormData(form).getAll("file").map((file) => file.lastModified);
  form.elements.age.value = Math.ceil((Date.now() - Math.min(...saved)) / 1000);
});
