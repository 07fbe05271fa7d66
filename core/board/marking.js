// Which marks the pictures draw, and the legend that names and switches them.

import { ClassSearch } from "./classsearch.js";
import { answersAt, standing } from "./cut.js";
import { el } from "./dom.js";
import { sameItems, sameJson } from "./equal.js";
import { legend, markSwitches } from "./legend.js";
import { recedes } from "./marks.js";
import { rightSomewhere } from "./mistakes.js";

/** @typedef {import("./types.js").PlotData} PlotData */

const MOST_RINGED = 500; // scored points

export class Marks {
  /** @param {import("./board.js").Board} board */
  constructor(board) {
    this.board = board;
    this.legend = el("div");
    this.switches = el("div", { class: "bl-switches" });
    /** @type {{training?: boolean, mistakes?: boolean}} The marks that the user has switched on or off. */
    this.switched = {};
    /** @type {ClassSearch | undefined} */
    this.search = undefined;
    this.lightsFound = false; // whether a class was found since the selection last changed
    this.marked = ""; // the selection and the row that the marks show
    /** @type {{from: unknown[], right?: Uint8Array}} The points that some model gets right, and what that rests on. */
    this.compared = { from: [] };
  }

  /** The class that the search box has found, if any. */
  get found() {
    return this.search?.classes[this.search.found ?? -1];
  }

  /** @param {import("./types.js").Manifest} manifest @param {PlotData} plotData @param {boolean} replotted */
  take(manifest, plotData, replotted) {
    const { parts, look } = this.board;
    if (replotted && !sameJson(this.search?.classes, plotData.classes)) {
      this.search = plotData.manyClasses ? new ClassSearch(plotData.classes, () => this.showFound()) : undefined;
    }
    const colouring = parts.get(manifest.colouring ?? "");
    const marked = JSON.stringify([manifest.selection, manifest.row]);
    if (!replotted && colouring === look.marking?.colouring && marked === this.marked) return;
    if (marked !== this.marked) this.lightsFound = false;
    this.marked = marked;
    const marking = this.settle(plotData, colouring);
    this.legend.replaceChildren(legend(plotData, marking, this.search?.element));
    this.switches.replaceChildren(...markSwitches(plotData, marking, (name, shown) => this.switchMark(name, shown)));
  }

  /**
   * Settles which marks are drawn. In a crowd, training rows or rings would hide the regions; and a colouring
   * must not be dimmed for the sake of the mistakes.
   * @param {PlotData} plotData @param {import("./types.js").Colouring | undefined} colouring
   */
  settle(plotData, colouring) {
    const { kind, crowded, scored } = plotData.plane ?? {};
    const { selection, row } = this.board.manifest ?? {};
    const found = this.search?.found;
    // The points that light up are those of the selection or of the class that was found, whichever came last.
    const ofClass = found !== undefined && (this.lightsFound || !selection);
    const lit = ofClass ? scored?.code.flatMap((code, point) => (code === found ? [point] : [])) : selection?.points;
    const picked = { selected: lit && new Set(lit), row: row?.point ?? undefined, found };
    const mistakes = kind === "whole" || !(colouring || (lit && crowded && Number(scored?.x.length) > MOST_RINGED));
    const marking = { ...picked, training: !crowded, mistakes, ...this.switched, colouring };
    this.board.look = { ...this.board.look, marking };
    return marking;
  }

  /** For each scored point, whether any of the models gets it right where it now stands. All the cards share it. */
  rightSomewhere() {
    const { board } = this;
    const plotData = board.shown?.plotData;
    if (!plotData?.plane || !recedes(plotData.plane, board.look.marking)) return undefined;
    const models = [...board.cards.values()].flatMap((card) => {
      const table = card.stale || card.entry.best ? undefined : card.thresholdTable;
      return table ? [{ table, wanted: board.cutOf(card) }] : [];
    });
    const from = [plotData, ...models.flatMap(({ table, wanted }) => [table, wanted.upper, wanted.lower])];
    if (!sameItems(from, this.compared.from)) {
      const answers = models.map(({ table, wanted }) => answersAt(table, standing(table, wanted, plotData.positive).cut, plotData.twoClass));
      this.compared = { from, right: rightSomewhere(answers, plotData) };
    }
    return this.compared.right;
  }

  /** Lets the legend describe what the cards show: pictures or scores, faint rows, and one model's mistakes or several's. */
  noteShown() {
    const { cards, shown, look } = this.board;
    const turned = [...cards.values()].map((card) => card.plot.showsScores);
    const faint = Boolean(shown?.plotData.plane && recedes(shown.plotData.plane, look.marking) && !look.marking?.selected);
    const scores = turned.includes(true) ? (turned.includes(false) ? "some" : "all") : "none";
    for (const [name, value] of Object.entries({ scores, faint, compared: faint && cards.size > 1 })) {
      if (this.legend.dataset[name] !== String(value)) this.legend.dataset[name] = String(value);
    }
  }

  /** @param {"training" | "mistakes"} name @param {boolean} shown */
  switchMark(name, shown) {
    this.switched[name] = shown;
    this.redraw();
    const { shown: { plotData } = {}, look } = this.board;
    if (plotData && look.marking) this.legend.replaceChildren(legend(plotData, look.marking, this.search?.element));
  }

  /** Highlights the class that the search box has found, or ends the highlight. */
  showFound() {
    this.lightsFound = true;
    this.redraw();
    this.board.listClasses();
  }

  redraw() {
    const { board } = this;
    if (board.shown) this.settle(board.shown.plotData, board.look.marking?.colouring);
    board.pins.drawAll();
    board.moved();
  }
}
