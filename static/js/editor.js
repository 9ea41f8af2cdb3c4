// A rule's form: what its page does without asking the server.

const { elements } = document.querySelector("#rule");

document.addEventListener("click", (event) => {
  const list = elements[event.target.dataset.keep];
  if (!list) return;
  const example = elements.trial.value.trim().replaceAll("\n", " ⏎ ");
  list.value = `${list.value.trim()}\n${example}`.trim();
  elements.trial.value = "";
  elements.trial.focus();
  list.dispatchEvent(new Event("input", { bubbles: true }));
});

// Stored times are shown in UTC, so the zone may only change while there are none.
if (elements.zone && !elements.starts.value && !elements.until.value) {
  elements.zone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

// A field that the chosen event does not take is offered only while it has something to remove.
function offerFields() {
  for (const input of document.querySelectorAll("[data-events]")) {
    const isTaken = input.dataset.events.split(" ").includes(elements.event.value);
    input.closest(".field").hidden = !isTaken && !input.value;
  }
}
elements.event?.addEventListener("change", offerFields);
offerFields();

// A mistake may be inside a section that is folded away.
const mistake = document.querySelector("#rule .errorlist");
mistake?.closest("details")?.setAttribute("open", "");
mistake?.parentElement.querySelector("input, select, textarea")?.focus();
