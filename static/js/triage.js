// Ticking alerts, and what follows a change to them.

import { refresh } from "./live.js";

const form = document.getElementById("triage");
const boxes = () => [...document.querySelectorAll("[type=checkbox][name=alerts]")];

function showTicked() {
  const label = document.getElementById("ticked");
  if (!label) return;
  const count = boxes().filter((box) => box.checked).length;
  const all = document.getElementById("tick-all");
  label.textContent = `${count || "None"} ticked`;
  label.closest("fieldset").disabled = !count;
  if (all) Object.assign(all, { checked: count === boxes().length, indeterminate: count > 0 && count < boxes().length });
}

document.addEventListener("change", ({ target }) => {
  if (target.id === "tick-all") for (const box of boxes()) box.checked = target.checked;
  showTicked();
});

document.addEventListener("htmx:afterSettle", showTicked);

form?.addEventListener("triaged", () => {
  form.reset();
  refresh("alerts");
});

for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  form?.addEventListener(failure, () => (document.getElementById("answer").textContent = "The server did not take that. Try again."));
}
