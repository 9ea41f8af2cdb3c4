// A rule's form: keeping a tried call as an example, and the admin's own time zone.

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

// A mistake may be inside a section that is folded away.
const mistake = document.querySelector("#rule .errorlist");
mistake?.closest("details")?.setAttribute("open", "");
mistake?.parentElement.querySelector("input, select, textarea")?.focus();
