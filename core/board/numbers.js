// A card's confusion matrix and headline figures.

import { el, setText } from "./dom.js";
import { count, number } from "./format.js";
import { entryAt } from "./lookup.js";
import { term } from "./terms.js";

/** @typedef {import("./types.js").PlotData} PlotData */
/** @typedef {import("./types.js").Figures} Figures */

const TRAINING = "On the rows that fitted the model (at most 5,000). Far better figures here mean overfitting.";
const OVERALL = ["hamming_loss", "subset_accuracy", "micro_f1", "macro_f1"];

/** @type {Record<string, string>} */
const SHORT = { validation: "valid.", "out-of-fold": "CV", training: "train", "test-file": "test" };

/** A box of fixed size for a number, so that changing the number does not lay out its table again. */
const slot = () => el("span", { class: "bl-slot" });

/** @param {PlotData} plotData */
export const longestName = ({ classes }) => Math.max(...classes.map(({ short }) => short.length));

export class Matrix {
  /** @param {PlotData} plotData @param {(actual: number, predicted: number) => void} [onCell] */
  constructor(plotData, onCell) {
    const { classes, classHeading, review } = plotData;
    const letters = longestName(plotData);
    const numbered = letters > 3 && classes.length * letters > 24; // then only the rows have room for the names
    /** @param {number} code @param {string} scope */
    const heading = (code, scope) => {
      const { label, short, colour } = classes[code];
      let text = short;
      if (numbered) text = scope === "row" ? `${code + 1}. ${short}` : `${code + 1}.`;
      return el("th", { scope, title: label, "aria-label": label, style: `--class: ${colour}` }, text);
    };
    const grid = classes.map((actual, i) => [
      ...classes.map((said, j) => el("td", { class: i === j ? "bl-right" : "bl-wrong", title: `True ${actual.label}, predicted ${said.label}` })),
      ...(review ? [el("td", { class: "bl-reviewed", title: `True ${actual.label}, sent to review` })] : []),
    ]);
    const columns = classes.map((_, j) => heading(j, "col"));
    if (review) {
      const text = classes.length > 3 ? term("rev.", "The rows that are sent to review.") : review; // the whole word needs a wider column
      columns.push(el("th", { scope: "col", class: "bl-review-heading", "aria-label": review }, text));
    }
    this.cells = grid.flat();
    this.counts = this.cells.map((cell) => cell.appendChild(slot()));
    this.size = columns.length;
    this.cells.forEach((cell, i) => {
      if (!onCell) return;
      Object.assign(cell, { title: `${cell.title}. Click to select the rows.`, tabIndex: classes.length > 4 ? -1 : 0 });
      cell.onclick = () => onCell(Math.floor(i / this.size), i % this.size);
      cell.onkeydown = (event) => {
        if (event.key === "Enter") cell.click();
      };
    });
    const table = el(
      "table",
      { class: "bl-matrix", style: `--classes: ${columns.length}; --letters: ${letters + (numbered ? 4 : 0)}` },
      el("caption", {}, ...(classHeading ? [el("b", { title: classHeading }, classHeading)] : []), "true ↓ predicted →"),
      el("thead", {}, el("tr", {}, el("th", { "aria-label": "True class" }), ...columns)),
      el("tbody", {}, ...grid.map((cells, i) => el("tr", {}, heading(i, "row"), ...cells))),
    );
    this.element = el("div", { class: "bl-scroll" }, table);
    this.table = table;
    this.describe(plotData);
  }

  /** @param {PlotData} plotData */
  describe({ rows }) {
    this.table.ariaLabel = `Confusion matrix on ${rows}`;
  }

  /** @param {Figures} figures @param {number} stop */
  draw({ confusion }, stop) {
    const counts = confusion[Math.max(0, stop)];
    for (let start = 0; start < counts.length; start += this.size) {
      const row = counts.slice(start, start + this.size);
      const total = row.reduce((a, b) => a + b);
      row.forEach((rows, j) => {
        setText(this.counts[start + j], count(rows));
        // In tenths, since finer shades look alike and each change restyles the cell.
        const share = String(rows && 0.1 + 0.03 * Math.round((10 * rows) / total));
        const { style } = this.cells[start + j];
        if (style.getPropertyValue("--share") !== share) style.setProperty("--share", share);
      });
    }
  }
}

export class Headline {
  /** @param {PlotData} plotData @param {boolean} best */
  constructor(plotData, best) {
    const trained = ["scored", "selected"].includes(plotData.rowsName) ? "" : "train";
    const second = el("th", {}, best ? term("long run", "On 20,000 fresh rows.") : trained && term(trained, TRAINING));
    const first = el("th", {}, term(SHORT[plotData.rowsName] ?? plotData.rowsName, `On the ${plotData.rowsName} rows.`));
    this.names = plotData.headline;
    this.cells = this.names.map(() => [slot(), slot()]);
    const rows = this.names.map((name, i) => {
      const { title, help } = plotData.metrics[name];
      const macro = !plotData.twoClass && i > 1 ? " The mean over classes." : "";
      const label = best && name === "accuracy" ? "Error" : title;
      const cells = this.cells[i].map((cell) => el("td", {}, cell));
      return el("tr", { "data-figure": name }, el("th", { scope: "row" }, label === title ? term(label, help + macro) : label), ...cells);
    });
    this.best = best;
    this.titles = plotData.label ? OVERALL.map((name) => plotData.metrics[name].title) : [];
    this.overall = el("p", { class: "bl-overall" });
    this.element = el(
      "table",
      { class: "bl-headline", "aria-label": "Headline figures" },
      el("thead", {}, el("tr", {}, el("th", { "aria-label": "Metric" }), first, second)),
      el("tbody", {}, ...rows),
    );
  }

  /** @param {Figures} figures @param {number} stop */
  draw({ metrics }, stop) {
    const overall = this.titles.map((title, i) => `${title}\u00a0${number(entryAt(metrics[OVERALL[i]].value, stop))}`);
    if (overall.length) setText(this.overall, `All labels: ${overall.join(" · ")}`);
    this.names.forEach((name, i) => {
      [metrics[name].value, metrics[name].training].forEach((series, column) => {
        const value = entryAt(series, stop);
        const shown = this.best && name === "accuracy" && value !== null ? 1 - value : value;
        const cell = this.cells[i][column];
        const text = shown === null ? "undef." : number(shown);
        setText(cell, series ? text : "");
        if (value === null || cell.title) cell.title = value === null ? metrics[name].reason : "";
      });
    });
  }
}
