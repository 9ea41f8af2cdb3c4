// The rows that the feed should show, whether or not they are on the screen yet.

import { localiseTimes } from "./page.js";
import { markOpenRow, refreshIfOpen } from "./panel.js";

// A row that leaves the page sooner than this after it appeared counts as skipped.
const GLANCE_MS = 2000;
const BLOCK_GLANCE_MS = 60_000;

const element = (id) => document.getElementById(id);
const idOf = (row) => Number(row.dataset.action);
const isBlock = (row) => row.classList.contains("is-blocked");
// A position is a time in microseconds and an id, as in positions.py.
const positionOf = (row) => row.dataset.position.split("-").map(Number);
const compare = ([time, id], [otherTime, otherId]) => time - otherTime || id - otherId;
const newestFirst = (rows) => [...rows.values()].sort((one, other) => compare(positionOf(other), positionOf(one)));
const oldestIn = (rows) => (rows.size ? positionOf(newestFirst(rows).at(-1)) : undefined);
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
    this.wantsWholePage = false;
    this.dismiss();
  }

  dismiss() {
    this.blocks = new Map(); // Those that arrived too late for the page, or left it too soon to be read.
    this.skipped = this.unseenBlocks = 0;
    this.skippedBelow = undefined;
    this.undrawn = { all: 0, blocks: 0 };
  }

  get question() {
    const [shown, kept] = [[...this.page.keys()], [...this.blocks.keys()]];
    return { query: this.query, since: this.size, shown, kept, whole: this.wantsWholePage };
  }

  /** An answer to an older question may still arrive after the filter has changed. */
  isAnsweredBy({ dataset }) {
    return dataset.query === this.query && Number(dataset.since) === this.size;
  }

  merge(news, blocks, kept) {
    const before = new Map(this.page);
    const last = this.hasOlder && oldestIn(before);
    if ("whole" in news.dataset) {
      this.page.clear();
      this.hasOlder = this.wantsWholePage = false;
    }
    for (const row of news.children) {
      this.page.set(idOf(row), row);
      if (this.blocks.delete(idOf(row))) this.unseenBlocks -= 1;
      // A row from the next page may only be filling a gap.
      if (!before.has(idOf(row)) && (!last || compare(positionOf(row), last) > 0)) this.#arrive(row);
    }
    for (const row of newestFirst(this.page).slice(Number(this.limits.pageSize))) {
      this.page.delete(idOf(row));
      this.hasOlder = true;
    }
    this.hasOlder ||= "older" in news.dataset;
    const oldest = oldestIn(this.page);
    for (const [id, row] of before) {
      if (!this.page.has(id)) this.#leave(row, this.hasOlder && compare(positionOf(row), oldest) < 0);
    }

    const [skipped, unseenBlocks] = [news.dataset.skipped, news.dataset.unseenBlocks].map(Number);
    this.#skip(skipped, unseenBlocks, oldest);
    this.undrawn.all += Math.max(skipped, unseenBlocks);
    this.undrawn.blocks += unseenBlocks;
    for (const row of blocks.children) this.blocks.set(idOf(row), row);
    for (const row of kept.children) if (this.blocks.has(idOf(row))) this.blocks.set(idOf(row), row);
    for (const row of newestFirst(this.blocks).slice(Number(this.limits.mostBlocks))) this.blocks.delete(idOf(row));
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
    this.#skip(1, Number(isBlock(row)), [positionOf(row)[0], id + 1]);
    if (isBlock(row)) this.blocks.set(id, row);
  }

  #skip(count, blocks, below) {
    this.skipped += count;
    this.unseenBlocks += blocks;
    if (count && (!this.skippedBelow || compare(below, this.skippedBelow) > 0)) this.skippedBelow = below;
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
    if (this.hasOlder) element("older").href = this.#address(oldestIn(this.page));
    this.#drawFlood();
    markOpenRow();
  }

  #drawFlood() {
    element("flood").hidden = !this.skipped && !this.blocks.size;
    const [blocks, earlier] = [counted(this.blocks.size, "block"), this.unseenBlocks - this.blocks.size];
    const kept = this.blocks.size ? `${blocks} kept in view:` : "None was blocked.";
    Object.assign(element("skipped"), {
      hidden: !this.skipped,
      textContent: `${counted(this.skipped, "action")} skipped`,
      href: this.#address(this.skippedBelow),
    });
    element("kept").textContent = this.skipped ? kept : `${blocks} arrived late, and ${this.blocks.size === 1 ? "is" : "are"} on an older page:`;
    Object.assign(element("earlier-blocks"), {
      hidden: earlier <= 0,
      textContent: `and ${counted(earlier, "earlier block")}`,
      href: this.#address(oldestIn(this.blocks) ?? this.skippedBelow, { verdict: "blocked" }),
    });
  }

  #address(before, more = {}) {
    const parameters = new URLSearchParams(this.query);
    for (const [name, value] of Object.entries(more)) parameters.set(name, value);
    if (before) parameters.set("before", before.join("-"));
    return `?${parameters}`;
  }
}

/** A row that is already in its place is not touched, so it keeps the focus. */
function fill(body, rows) {
  for (const row of [...body.children]) if (rows.get(idOf(row)) !== row) row.remove();
  let next = body.firstElementChild;
  for (const row of newestFirst(rows)) {
    if (row === next) {
      next = next.nextElementSibling;
    } else {
      localiseTimes(row);
      body.insertBefore(row, next);
    }
  }
}
