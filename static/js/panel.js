// The panel that shows one action beside a page.

const panel = document.getElementById("panel");
const openRow = () => document.querySelector(`main [data-action="${panel.firstElementChild?.dataset.of}"]`);

export function markOpenRow() {
  document.querySelector("[data-row].selected")?.classList.remove("selected");
  openRow()?.classList.add("selected");
}

/** The panel also looks for itself, because its row may have left the table. */
export function refreshIfOpen(row) {
  if (row.dataset.action === panel.firstElementChild?.dataset.of) htmx.trigger(panel.firstElementChild, "refresh");
}

function close() {
  const row = openRow();
  (row?.querySelector(".open") ?? row)?.focus();
  panel.replaceChildren();
  markOpenRow();
}

document.addEventListener("htmx:afterSwap", ({ target }) => {
  markOpenRow();
  if (target !== panel) return;
  openRow()?.scrollIntoView({ block: "nearest" }); // The page has just become narrower and taller.
  panel.scrollTop = 0;
  panel.focus();
});

document.addEventListener("click", (event) => {
  const { target } = event;
  const link = target.closest("a.open");
  if (link && !event.metaKey && !event.ctrlKey && !event.shiftKey) {
    event.preventDefault();
    htmx.trigger(panel, "htmx:abort");
    htmx.ajax("GET", link.href, { source: panel, target: panel }).catch(() => {});
  } else if (target.closest("[data-close]")) close();
  else if (!target.closest("a, button") && getSelection().isCollapsed) {
    target.closest("tr[data-action]")?.querySelector(".open").click();
  }
});

// Escape first closes whatever is in front of the panel.
document.addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape" && !target.matches("input, textarea") && !document.querySelector(".menu[open], :popover-open")) close();
}, true);

if (!location.hash) document.querySelector("[data-row][aria-current]")?.scrollIntoView({ block: "center" });
