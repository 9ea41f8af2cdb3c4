// The rows that the feed should show, whether or not they are on the screen yet.

import { localiseTimes } from "./page.js";
import { markOpenRow, refreshIfOpen } from "./panel.js";

// A row that leaves the page sooner than this after it appeared counts as skipped.
const GLANCE_MS = 2000;
const BLOCK_GLANCE_MS = 60_000;

const element = (id) => document.getElementById(id);
const idOf = (row) => Number(row.dataset.action);
const isBlock = (row) => row.classList.contains("is-blocked");
const newestFirst = (rows) => [...rows.keys()].sort((one, other) => other - one);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export class Rows {
  constructor() {
    const { dataset, children } = element("rows");
    this.query = dataset.query;
    this.size = Number(dataset.size);
    this.hasOlder = "older" in dataset;
    this.limits = element("table").dataset;
    this.page = new Map([...children].map((row) => [idOf(row), row]));
    this.drawnAt = new Map(); // For rows that arrived live. Null until they are drawn.
    this.dismiss();
  }

  dismiss() {
    this.blocks = new Map(); // Those that were pushed off the page before anyone could read them.
    this.skipped = this.skippedBlocks = this.skippedBelow = 0;
    this.undrawn = { all: 0, blocks: 0 };
  }

  get question() {
    return { query: this.query, since: this.size, shown: [...this.page.keys()], kept: [...this.blocks.keys()] };
  }

  /** An answer to an older question may still arrive after the filter has changed. */
  isAnsweredBy({ dataset }) {
    return dataset.query === this.query && Number(dataset.since) === this.size;
  }

  merge(news, blocks) {
    const before = new Map(this.page);
    const newest = Math.max(0, ...before.keys());
    if ("whole" in news.dataset) {
      this.page.clear();
      this.hasOlder = false;
    }
    for (const row of news.children) {
      this.page.set(idOf(row), row);
      this.blocks.delete(idOf(row));
      if (idOf(row) > newest) this.#arrive(row);
    }
    for (const id of newestFirst(this.page).slice(Number(this.limits.pageSize))) {
      if (before.has(id)) before.set(id, this.page.get(id));
      this.page.delete(id);
      this.hasOlder = true;
    }
    this.hasOlder ||= "older" in news.dataset;
    const oldest = Math.min(...this.page.keys());
    for (const [id, row] of before) if (!this.page.has(id)) this.#leave(row, this.hasOlder && id < oldest);

    const [skipped, skippedBlocks] = [news.dataset.skipped, news.dataset.skippedBlocks].map(Number);
    this.#skip(skipped, skippedBlocks, oldest);
    this.undrawn.all += skipped;
    this.undrawn.blocks += skippedBlocks;
    for (const row of blocks.children) {
      if (this.blocks.has(idOf(row)) || idOf(row) > newest) this.blocks.set(idOf(row), row);
    }
    for (const id of newestFirst(this.blocks).slice(Number(this.limits.mostBlocks))) this.blocks.delete(id);
    this.size = Number(news.dataset.size);
  }

  #arrive(row) {
    row.classList.add("fresh");
    this.drawnAt.set(idOf(row), null);
    this.undrawn.all += 1;
    this.undrawn.blocks += isBlock(row);
  }

  #leave(row, isPushedOff) {
    const id = idOf(row);
    const shownFor = this.drawnAt.has(id) ? Date.now() - (this.drawnAt.get(id) ?? Date.now()) : Infinity;
    this.drawnAt.delete(id);
    if (!isPushedOff || shownFor >= (isBlock(row) ? BLOCK_GLANCE_MS : GLANCE_MS)) return;
    this.#skip(1, Number(isBlock(row)), id + 1);
    if (isBlock(row)) this.blocks.set(id, row);
  }

  #skip(count, blocks, below) {
    this.skipped += count;
    this.skippedBlocks += blocks;
    if (count) this.skippedBelow = Math.max(this.skippedBelow, below);
  }

  /** Bring the rows that are on the screen up to date, and move none. */
  update() {
    for (const shown of document.querySelectorAll(".feed [data-action]")) {
      const row = this.page.get(idOf(shown)) ?? this.blocks.get(idOf(shown));
      if (!row || row === shown) continue;
      const hadFocus = shown.contains(document.activeElement);
      localiseTimes(row);
      shown.replaceWith(row);
      if (hadFocus) row.querySelector(".open").focus({ preventScroll: true });
      refreshIfOpen(row);
    }
    markOpenRow();
  }

  draw() {
    this.update();
    fill(element("rows"), this.page);
    fill(element("blocks"), this.blocks);
    for (const [id, time] of this.drawnAt) this.drawnAt.set(id, time ?? Date.now());
    this.undrawn = { all: 0, blocks: 0 };
    element("older").hidden = !this.hasOlder;
    if (this.hasOlder) element("older").href = this.#address(Math.min(...this.page.keys()));
    this.#drawFlood();
    markOpenRow();
  }

  #drawFlood() {
    element("flood").hidden = !this.skipped;
    const earlier = this.skippedBlocks - this.blocks.size;
    const kept = this.blocks.size ? `${counted(this.blocks.size, "block")} kept in view:` : "None was blocked.";
    Object.assign(element("skipped"), {
      textContent: `${counted(this.skipped, "action")} skipped`,
      href: this.#address(this.skippedBelow),
    });
    element("kept").textContent = kept;
    Object.assign(element("earlier-blocks"), {
      hidden: earlier <= 0,
      textContent: `and ${counted(earlier, "earlier block")}`,
      href: this.#address(Math.min(this.skippedBelow, ...this.blocks.keys()), { verdict: "blocked" }),
    });
  }

  #address(before, more = {}) {
    const parameters = new URLSearchParams(this.query);
    for (const [name, value] of Object.entries({ ...more, before })) parameters.set(name, value);
    return `?${parameters}`;
  }
}

/** A row that is already in its place is not touched, so it keeps the focus. */
function fill(body, rows) {
  for (const row of [...body.children]) if (rows.get(idOf(row)) !== row) row.remove();
  let next = body.firstElementChild;
  for (const id of newestFirst(rows)) {
    const row = rows.get(id);
    if (row === next) {
      next = next.nextElementSibling;
    } else {
      localiseTimes(row);
      body.insertBefore(row, next);
    }
  }
}
