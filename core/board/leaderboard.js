// Every metric of every model, with 95% intervals, sortable by any column.

import { el, setChildren, setText, swatch } from "./dom.js";
import { number } from "./format.js";
import { entryAt } from "./lookup.js";
import { everyRowButton } from "./recommendation.js";

/** @typedef {import("./card.js").Card} Card */

export class Leaderboard {
  /** @param {import("./types.js").PlotData} plotData @param {() => void} onSort @param {(edit: import("./types.js").Edit) => void} [edit] */
  constructor(plotData, onSort, edit) {
    this.metrics = plotData.metrics;
    this.sorted = { by: plotData.headline[0], ascending: plotData.metrics[plotData.headline[0]].lower_is_better };
    /** @type {{card: Card, title: string, name: HTMLElement, element: HTMLElement, cells: HTMLElement[][]}[]} */
    this.rows = [];
    this.headings = Object.entries(plotData.metrics).map(([name, { title, help, lower_is_better }]) => {
      const button = el("button", { type: "button", title: help }, title);
      button.onclick = () => {
        this.sorted = { by: name, ascending: this.sorted.by === name ? !this.sorted.ascending : lower_is_better };
        this.sort();
        this.judge(undefined);
        onSort();
      };
      return el("th", { scope: "col", "data-metric": name }, button);
    });
    this.body = el("tbody");
    const head = el("thead", {}, el("tr", {}, el("th", { scope: "col" }, "Model"), ...this.headings));
    const about = el("span", { class: "bl-about" }, `On ${plotData.rows}, with 95% intervals.`);
    if (!plotData.twoClass) about.append(" Precision, recall, F1 and the areas are means over the classes.");
    if (plotData.label) about.append(` The first four are over all labels; the rest are for ${plotData.label}.`);
    this.verdict = el("p", { class: "bl-verdict" });
    this.everyRow = edit && everyRowButton(edit);
    this.element = el(
      "section",
      { class: "bl-leaderboard" },
      el("header", {}, el("h3", {}, "Leaderboard"), about),
      el("div", { class: "bl-scroll" }, el("table", { "aria-label": "Leaderboard", style: `--metrics: ${this.headings.length}` }, head, this.body)),
      this.verdict,
      this.everyRow ?? "",
    );
  }

  /** @param {{text: string, cannotTell: boolean} | undefined} verdict */
  judge(verdict) {
    setText(this.verdict, verdict?.text ?? "");
    if (this.everyRow) this.everyRow.hidden = !verdict?.cannotTell;
  }

  /** @param {Card[]} cards */
  take(cards) {
    this.rows = cards
      .filter((card) => card.thresholdTable)
      .map((card) => {
        // A row is kept and rewritten, since a new one would lay out the whole table again.
        const row = this.rows.find((old) => old.card === card && old.title === card.entry.title) ?? this.newRow(card);
        row.name.title = card.entry.settings;
        return row;
      });
    this.draw(true);
    this.sort();
  }

  /** @param {Card} card */
  newRow(card) {
    const { title } = card.entry;
    const cells = Object.keys(this.metrics).map(() => [el("span"), el("small")]);
    const name = el("th", { scope: "row" }, swatch(card.entry), title);
    return { card, title, name, cells, element: el("tr", {}, name, ...cells.map((pair) => el("td", {}, ...pair))) };
  }

  /** @param {boolean} all  Also the metrics that no threshold moves. */
  draw(all = false) {
    for (const { card, cells } of this.rows) {
      Object.keys(this.metrics).forEach((name, i) => {
        const metric = card.figures?.metrics[name];
        if (!metric || (card.thresholdTable?.metrics[name].value.length === 1 && !all)) return;
        const [value, low, high] = [metric.value, metric.low, metric.high].map((series) => entryAt(series, card.stop));
        setText(cells[i][0], number(value));
        const interval = low === null ? "\u00a0" : `${number(low)}–${number(high)}`;
        setText(cells[i][1], value === null ? metric.reason : interval);
      });
    }
  }

  sort() {
    const { by, ascending } = this.sorted;
    /** @param {Card} card */
    const rank = (card) => {
      const value = entryAt(card.figures?.metrics[by].value, card.stop);
      return value === null ? Number.MAX_VALUE : ascending ? value : -value;
    };
    const order = this.rows.toSorted((a, b) => rank(a.card) - rank(b.card)).map((row) => row.element);
    setChildren(this.body, order);
    const direction = ascending ? "ascending" : "descending";
    for (const heading of this.headings) heading.ariaSort = heading.dataset.metric === by ? direction : null;
  }
}
