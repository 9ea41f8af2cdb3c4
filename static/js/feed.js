// Keep the table equal to a fresh load of this page, by asking the socket what has changed.

import { localiseTimes } from "./page.js";
import { markOpenRow, refreshIfOpen } from "./panel.js";
import { Socket } from "./socket.js";

const element = (id) => document.getElementById(id);
const idOf = (row) => Number(row.dataset.id);
let isPaused = false;
let isConnected = false;
let isFilterUnanswered = false;

const socket = new Socket("/live/", {
  open() {
    isConnected = true;
    showState();
    ask();
  },
  message(html) {
    if (isPaused) return;
    const holder = document.createElement("template");
    holder.innerHTML = html;
    const news = holder.content.firstElementChild;
    const { query, size } = element("rows").dataset;
    // An answer to an older question may still arrive after the filter has changed.
    if (news.dataset.query === query && news.dataset.since === size) merge(news);
    ask();
  },
  async lost() {
    isConnected = false;
    showState();
    // A refused socket does not say why, but a page's redirect to sign-in does.
    const probe = await fetch("/devices/", { method: "HEAD", redirect: "manual" }).catch(() => {});
    if (probe?.type === "opaqueredirect") location.reload();
  },
});

function ask() {
  if (isFilterUnanswered) element("filters").requestSubmit();
  if (isPaused) return;
  const { dataset, children } = element("rows");
  socket.ask({ query: dataset.query, since: Number(dataset.size), shown: [...children].map(idOf) });
}

function merge(news) {
  const rows = element("rows");
  const older = element("older");
  localiseTimes(news);
  if ("whole" in news.dataset) {
    rows.replaceChildren();
    older.hidden = true;
  }
  for (const row of [...news.children]) place(row, rows);
  if ("older" in news.dataset) older.hidden = false;
  while (rows.children.length > Number(element("table").dataset.pageSize)) {
    rows.lastElementChild.remove();
    older.hidden = false;
  }
  if (!older.hidden) older.href = older.href.replace(/before=\d*$/, `before=${idOf(rows.lastElementChild)}`);
  rows.dataset.size = news.dataset.size;
  markOpenRow();
}

function place(row, rows) {
  const shown = element(row.id);
  if (shown) {
    const hadFocus = shown.contains(document.activeElement);
    shown.replaceWith(row);
    if (hadFocus) row.querySelector(".open").focus();
  } else {
    row.classList.add("fresh");
    rows.insertBefore(row, [...rows.children].find((other) => idOf(other) < idOf(row)) ?? null);
  }
  htmx.process(row);
  refreshIfOpen(row);
}

function showState() {
  const [state, words] = !isConnected ? ["lost", "Reconnecting"] : isPaused ? ["paused", "Paused"] : ["live", "Live"];
  element("connection").dataset.state = state;
  element("connection").textContent = words;
  element("pause").textContent = isPaused ? "Resume" : "Pause";
}

element("pause").addEventListener("click", () => {
  isPaused = !isPaused;
  showState();
  ask();
});

document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.id !== "table") return;
  markOpenRow();
  ask();
});

// Empty fields stay out of the address.
element("filters").addEventListener("htmx:configRequest", ({ detail: { formData } }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  isFilterUnanswered = false;
});

// A filter that was chosen while the server was away applies once it is back.
for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  element("filters").addEventListener(failure, () => (isFilterUnanswered = true));
}

// Back undoes a choice or a click, but not each letter that was typed.
document.addEventListener("htmx:beforeHistoryUpdate", ({ detail: { history, requestConfig } }) => {
  const isTyping = requestConfig.triggeringEvent.target.matches("input");
  if (!isTyping && history.path !== location.pathname + location.search) history.type = "push";
});

// A value in a row joins the current filters. Its plain link still works in a new tab.
document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-filter]");
  if (!link || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  for (const [name, value] of new URLSearchParams(link.search)) element("filters").elements[name].value = value;
  element("filters").requestSubmit();
});
