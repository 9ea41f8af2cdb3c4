// The detail panel beside the feed.

const panel = document.getElementById("panel");
const openRow = () => document.getElementById(panel.firstElementChild?.dataset.row);
let isRefresh = false;

export function markOpenRow() {
  document.querySelector("tr.selected")?.classList.remove("selected");
  openRow()?.classList.add("selected");
}

/** Keep the panel true when the row that it shows has changed. */
export function refreshIfOpen(row) {
  if (row !== openRow()) return;
  isRefresh = true;
  htmx.ajax("GET", row.querySelector(".open").href, panel);
}

function close() {
  openRow()?.querySelector(".open").focus();
  panel.replaceChildren();
  markOpenRow();
}

panel.addEventListener("htmx:afterSwap", () => {
  markOpenRow();
  if (!isRefresh) panel.focus();
  isRefresh = false;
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
