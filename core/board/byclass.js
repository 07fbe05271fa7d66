// Under the cards of a board with many classes: one model's most confused pairs, and each class's precision and recall.

import { el, setText } from "./dom.js";
import { sameItems } from "./equal.js";
import { count, number } from "./format.js";
import { cellAt } from "./heatmap.js";
import { classIcon } from "./marks.js";

/** @typedef {import("./card.js").Card} Card */
/** @typedef {import("./types.js").ByClass} ByClass */
/** @typedef {import("./types.js").ClassStyle} ClassStyle */
/** @typedef {"rows" | "predicted" | "precision" | "recall"} Figure */

const MOST_PAIRS = 30;
/** @type {[name: Figure | "class", title: string, help: string][]} */
const COLUMNS = [
  ["class", "Class", "The classes in the order of the matrix"],
  ["rows", "Rows", "How many rows truly have the class"],
  ["predicted", "Predicted", "How many rows the model gave the class"],
  ["precision", "Precision", "Of the rows that were given the class, the share that truly have it"],
  ["recall", "Recall", "Of the rows that truly have the class, the share that were given it"],
];

export class ClassTables {
  /** @param {((edit: import("./types.js").Edit) => void) | undefined} send  Without it, nothing can be selected. */
  constructor(send) {
    this.send = send;
    /** @type {Card[]} Those that have figures by class. */
    this.cards = [];
    /** @type {number | null | undefined} The slot of the board's chosen model. */
    this.chosen = undefined;
    /** @type {string | undefined} The card that the user has asked for here. */
    this.asked = undefined;
    /** @type {ClassStyle | undefined} The class that the search box has found. */
    this.found = undefined;
    /** @type {{by: Figure | "class", ascending: boolean}} */
    this.sorted = { by: "recall", ascending: true };
    /** @type {unknown[]} What the tables show. */
    this.drawn = [];
    this.menu = el("select", { "aria-label": "Model whose classes are listed" });
    this.menu.onchange = () => {
      this.asked = this.menu.value;
      this.draw();
    };
    this.headings = COLUMNS.map(([name, title, help]) => {
      const button = el("button", { type: "button", title: help }, title);
      button.onclick = () => {
        this.sorted = { by: name, ascending: this.sorted.by !== name || !this.sorted.ascending };
        this.draw();
      };
      return el("th", { scope: "col" }, button);
    });
    this.about = el("span", { class: "bl-about" });
    this.pairsTitle = el("p");
    this.pairs = el("tbody");
    this.classes = el("tbody");
    const pairHeadings = ["True", "Predicted", "Rows"].map((title) => el("th", { scope: "col" }, title));
    this.element = el(
      "section",
      { class: "bl-by-class", hidden: "" },
      el("header", {}, el("h3", {}, "By class"), this.menu, this.about),
      el("div", { class: "bl-pairs" }, this.pairsTitle, scrolling("Most confused pairs", pairHeadings, this.pairs)),
      el("div", { class: "bl-each" }, el("p", {}, "Each class"), scrolling("Each class", this.headings, this.classes)),
    );
  }

  /** @param {Card[]} cards  Live and pinned. @param {number | null} chosen @param {ClassStyle | undefined} found */
  take(cards, chosen, found) {
    Object.assign(this, { chosen, found, cards: cards.filter((card) => card.thresholdTable?.byClass) });
    const options = this.cards.map((card) => el("option", { value: keyOf(card) }, card.entry.title + (card.pinned ? " (pinned)" : "")));
    const unchanged = options.length === this.menu.length && options.every((option, i) => option.isEqualNode(this.menu.options[i]));
    if (!unchanged) this.menu.replaceChildren(...options);
    this.draw();
  }

  draw() {
    const { cards } = this;
    const card = cards.find((each) => keyOf(each) === this.asked) ?? cards.find((each) => keyOf(each) === String(this.chosen)) ?? cards.at(0);
    const table = card?.thresholdTable;
    this.element.hidden = !table;
    if (!card || !table?.byClass) return;
    this.menu.value = keyOf(card);
    this.element.classList.toggle("bl-waiting", card.element.ariaBusy === "true");
    const showing = [card, table, this.found, this.sorted];
    if (card.stale || sameItems(showing, this.drawn)) return;
    this.drawn = showing;
    const { classes, rows, review } = card.plot.plotData;
    const send = card.pinned ? undefined : this.send; // a pin's rows need not be the board's
    const found = classes.findIndex(({ label }) => label === this.found?.label);
    setText(this.about, `On ${rows}.${review ? " Reviewed rows count as given their true class." : ""}${send ? " Click a pair or a class to select its rows." : ""}`);
    this.listPairs(classes, table.byClass, table.confusion[0], found, send && ((cell) => send({ cell: [card.entry.slot, ...cell] })));
    this.listClasses(classes, table.byClass, found, send && ((trueClass) => send({ trueClass })));
  }

  /**
   * @param {ClassStyle[]} classes @param {ByClass} byClass @param {number[]} counts
   * @param {number} found  The class whose mistakes alone are listed, or -1.
   * @param {(cell: [number, number]) => void} [select]
   */
  listPairs(classes, { mistakes }, counts, found, select) {
    const places = mistakes.filter((place) => found < 0 || cellAt(place, classes.length).includes(found));
    const title = places.length ? "Most confused pairs" : "No mistakes";
    const part = places.length > MOST_PAIRS ? `: the first ${MOST_PAIRS} of ${count(places.length)}` : "";
    setText(this.pairsTitle, title + (found < 0 ? "" : ` with ${classes[found].short}`) + part);
    const lines = places.slice(0, MOST_PAIRS).map((place) => {
      const cell = cellAt(place, classes.length);
      const [actual, predicted] = cell.map((code) => classes[code]);
      const action = select && { label: `Select true ${actual.short}, predicted ${predicted.short}`, run: () => select(cell) };
      return line(actual, [el("td", {}, named(predicted)), el("td", {}, count(counts[(cell[0] * counts.length) / classes.length + cell[1]]))], action);
    });
    this.pairs.replaceChildren(...lines);
  }

  /** @param {ClassStyle[]} classes @param {ByClass} byClass @param {number} found @param {(code: number) => void} [select] */
  listClasses(classes, byClass, found, select) {
    const { by, ascending } = this.sorted;
    this.headings.forEach((heading, i) => (heading.ariaSort = COLUMNS[i][0] === by ? (ascending ? "ascending" : "descending") : null));
    /** @type {(number | null)[]} */
    const values = by === "class" ? [...classes.keys()] : byClass[by];
    const undefinedLast = (/** @type {number} */ a, /** @type {number} */ b) => Number(values[a] === null) - Number(values[b] === null);
    const order = [...classes.keys()].sort((a, b) => undefinedLast(a, b) || (ascending ? 1 : -1) * (Number(values[a]) - Number(values[b])));
    const lines = order.map((code) => {
      const counts = [byClass.rows, byClass.predicted].map((each) => el("td", {}, count(each[code])));
      const shares = [share(byClass.precision[code], "The model never predicts this class."), share(byClass.recall[code], "No row has this class.")];
      const action = select && byClass.rows[code] ? { label: `Select class ${classes[code].short}`, run: () => select(code) } : undefined;
      return line(classes[code], [...counts, ...shares], action);
    });
    this.classes.replaceChildren(...lines);
    const [lit, box] = [lines[order.indexOf(found)], this.classes.closest(".bl-scroll")];
    lit?.classList.add("bl-found");
    box?.scrollTo({ top: lit ? lit.offsetTop - box.clientHeight / 2 : 0 });
  }
}

/** @param {Card} card */
const keyOf = (card) => `${card.pinned ? "pin " : ""}${card.entry.slot}`;

/** @param {ClassStyle} style */
const named = (style) => el("span", {}, classIcon(style), style.short);

/** @param {number | null} value @param {string} reason  Why it may be undefined. */
const share = (value, reason) => el("td", value === null ? { class: "bl-quiet", title: reason } : {}, number(value));

/** @param {string} label @param {HTMLElement[]} headings @param {HTMLElement} body */
function scrolling(label, headings, body) {
  return el("div", { class: "bl-scroll" }, el("table", { "aria-label": label }, el("thead", {}, el("tr", {}, ...headings)), body));
}

/**
 * A table's row. With an action, a click anywhere on it acts, and its class is a button for the keyboard.
 * @param {ClassStyle} style @param {HTMLElement[]} cells @param {{label: string, run: () => void}} [action]
 */
function line(style, cells, action) {
  const name = action ? el("button", { type: "button", "aria-label": action.label }, named(style)) : named(style);
  const element = el("tr", {}, el("th", { scope: "row" }, name), ...cells);
  element.onclick = action?.run ?? null;
  return element;
}
