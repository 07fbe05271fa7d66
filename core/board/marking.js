// Which marks the pictures draw, and the legend that names and switches them.

import { ClassSearch } from "./classsearch.js";
import { el } from "./dom.js";
import { sameJson } from "./equal.js";
import { legend } from "./legend.js";

/** @typedef {import("./types.js").PlotData} PlotData */

const MOST_RINGED = 500; // scored points

export class Marks {
  /** @param {import("./board.js").Board} board */
  constructor(board) {
    this.board = board;
    this.legend = el("div");
    /** @type {{training?: boolean, mistakes?: boolean}} The marks that the user has switched on or off. */
    this.switched = {};
    /** @type {ClassSearch | undefined} */
    this.search = undefined;
    this.lightsFound = false; // whether a class was found since the selection last changed
    this.marked = ""; // the selection and the row that the marks show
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
    const { edit } = this.board.host;
    const retry = edit && (() => edit({ retry: true }));
    this.legend.replaceChildren(legend(plotData, marking, (name, shown) => this.switchMark(name, shown), this.search?.element, retry));
  }

  /**
   * Settles which marks are drawn. In a crowd, training rows and rings would hide the regions.
   * @param {PlotData} plotData @param {import("./types.js").Colouring | undefined} colouring
   */
  settle(plotData, colouring) {
    const { crowded, scored } = plotData.plane ?? {};
    const { selection, row } = this.board.manifest ?? {};
    const found = this.search?.found;
    // The points that light up are those of the selection or of the class that was found, whichever came last.
    const ofClass = found !== undefined && (this.lightsFound || !selection);
    const lit = ofClass ? scored?.code.flatMap((code, point) => (code === found ? [point] : [])) : selection?.points;
    const picked = { selected: lit && new Set(lit), row: row?.point ?? undefined, found };
    const marking = { ...picked, training: !crowded, mistakes: !crowded || Number(scored?.x.length) <= MOST_RINGED, ...this.switched, colouring };
    this.board.look = { ...this.board.look, marking };
    return marking;
  }

  /** @param {"training" | "mistakes"} name @param {boolean} shown */
  switchMark(name, shown) {
    this.switched[name] = shown;
    this.redraw();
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
