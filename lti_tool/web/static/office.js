// One student's page: Ctrl+Enter saves from a comment too, and unsaved changes are not left behind unasked.
const form = document.getElementById("answers");
let unsaved = "unsaved" in form.dataset;

form.addEventListener("input", () => (unsaved = true));
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    form.requestSubmit();
  }
});
// The form is only now on its way: until then the server may turn out not to answer.
form.addEventListener("formdata", () => (unsaved = false));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
