// The detail panel beside the feed.

const panel = document.getElementById("panel");
const openRow = () => document.getElementById(panel.firstElementChild?.dataset.row);

export function markOpenRow() {
  document.querySelector("tr.selected")?.classList.remove("selected");
  openRow()?.classList.add("selected");
}

/** The panel also looks for itself, because its row may have left the table. */
export function refreshIfOpen(row) {
  if (row === openRow()) htmx.trigger(panel.firstElementChild, "refresh");
}

function close() {
  openRow()?.querySelector(".open").focus();
  panel.replaceChildren();
  markOpenRow();
}

panel.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target !== panel) return;
  markOpenRow();
  openRow()?.scrollIntoView({ block: "nearest" }); // The table has just become narrower and taller.
  panel.focus();
});

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-close]")) close();
  else if (!target.closest("a") && getSelection().isCollapsed) {
    target.closest("#rows tr")?.querySelector(".open").click();
  }
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") close();
});
