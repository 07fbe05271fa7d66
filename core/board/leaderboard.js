// The models' metrics with 95% intervals, sortable by any column. It opens with those that the cards show.

import { el, setChildren, setText, swatch } from "./dom.js";
import { sameItems } from "./equal.js";
import { number } from "./format.js";
import { entryAt } from "./lookup.js";
import { everyRowButton } from "./recommendation.js";
import { explain, term } from "./terms.js";

/** @typedef {import("./card.js").Card} Card */

const INTERVALS = "The range under each figure shows how far it might be off, since it comes from a limited number of rows.";

export class Leaderboard {
  /**
   * @param {import("./types.js").PlotData} plotData @param {() => string} usual  Names the metric to sort by, until the user picks one.
   * @param {() => void} onSort @param {(edit: import("./types.js").Edit) => void} [edit]
   */
  constructor(plotData, usual, onSort, edit) {
    this.usual = () => (this.first.has(usual()) ? usual() : plotData.headline[0]);
    this.metrics = plotData.metrics;
    this.onSort = onSort;
    // With several labels, the first four metrics are those over all of them.
    this.first = new Set([...plotData.headline, ...Object.keys(plotData.metrics).slice(0, plotData.label ? 4 : 0)]);
    /** @type {{by: string, ascending: boolean} | undefined} */
    this.picked = undefined;
    /** @type {{card: Card, title: string, name: HTMLElement, element: HTMLElement, cells: HTMLElement[][]}[]} */
    this.rows = [];
    this.headings = Object.entries(plotData.metrics).map(([name, { title, help }]) => {
      const button = explain(el("button", { type: "button" }, el("span", { class: "bl-term" }, title)), help);
      button.onclick = () => this.sortBy(name);
      return el("th", { scope: "col", "data-metric": name, class: this.classOf(name) }, button);
    });
    this.body = el("tbody");
    const head = el("thead", {}, el("tr", {}, el("th", { scope: "col" }, "Model"), ...this.headings));
    const about = el("span", { class: "bl-about" }, `On ${plotData.rows}, with `, term("95% intervals", INTERVALS), ".");
    if (!plotData.twoClass) about.append(" Precision, recall, F1 and the areas are means over the classes.");
    if (plotData.label) about.append(` The first four are over all labels; the rest are for ${plotData.label}.`);
    this.verdict = el("p", { class: "bl-verdict" });
    this.everyRow = edit && everyRowButton(edit);
    this.all = el("input", { type: "checkbox" });
    this.all.onchange = () => {
      if (!this.first.has(this.sorted.by)) this.sortBy(this.usual()); // rows are not ordered by a hidden column
    };
    this.element = el(
      "section",
      { class: "bl-leaderboard" },
      el("header", {}, el("h3", {}, "Leaderboard"), about, el("label", {}, this.all, "All metrics")),
      el("div", { class: "bl-scroll" }, el("table", { "aria-label": "Leaderboard", style: `--all: ${this.headings.length}; --first: ${this.first.size}` }, head, this.body)),
      this.verdict,
      this.everyRow ?? "",
    );
  }

  /** The order of the rows. */
  get sorted() {
    return this.picked ?? { by: this.usual(), ascending: this.metrics[this.usual()].lower_is_better };
  }

  /** The class of a metric's cells, by which those beyond the first few are hidden. @param {string} metric */
  classOf(metric) {
    return !this.first.has(metric) && "bl-further";
  }

  /** Goes on as the user left an earlier leaderboard. @param {Leaderboard} earlier */
  follow(earlier) {
    if (sameItems([...earlier.first], [...this.first])) this.picked = earlier.picked;
    this.all.checked = earlier.all.checked;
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
    const names = Object.keys(this.metrics);
    const cells = names.map(() => [el("span"), el("small")]);
    const name = el("th", { scope: "row" }, swatch(card.entry), title);
    return { card, title, name, cells, element: el("tr", {}, name, ...names.map((metric, i) => el("td", { class: this.classOf(metric) }, ...cells[i]))) };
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

  /** Puts the best first, or reverses the order if it is by this metric already. @param {string} name */
  sortBy(name) {
    this.picked = { by: name, ascending: this.sorted.by === name ? !this.sorted.ascending : this.metrics[name].lower_is_better };
    this.sort();
    this.judge(undefined);
    this.onSort();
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
