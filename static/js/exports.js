// A quarter's button fills in the period, and leaves the rest of "New export" as it is.

const form = document.getElementById("new-export");

form.addEventListener("click", ({ target }) => {
  if (!target.matches("button[data-from]")) return;
  for (const name of ["from", "to"]) form.elements[name].value = target.dataset[name];
});
