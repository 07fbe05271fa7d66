// Pointing at a picture: the probe on every card, the card of the row that lies there, and a click on that row.

import { RowCard } from "./rowcard.js";
import { rowKeys } from "./store.js";

export class Pointer {
  /** @param {import("./board.js").Board} board */
  constructor(board) {
    this.board = board;
    this.rowCard = new RowCard();
    /** @type {[import("./plot.js").Spot, import("./card.js").Card] | undefined} */
    this.hovered = undefined;
    /** @type {{signal: AbortSignal, done: Promise<void>} | undefined} */
    this.coming = undefined;
  }

  /** The plot data on show, unless another is on its way: the manifest's rows would then be those of other points. */
  get plotData() {
    const { shown, parts, manifest } = this.board;
    return shown && shown.plotData === parts.get(manifest?.plotData ?? "") ? shown.plotData : undefined;
  }

  /** @returns {import("./types.js").Values | undefined} */
  get values() {
    return this.board.parts.get(this.board.manifest?.values ?? "");
  }

  /** @param {Pointer["hovered"]} hovered */
  hover(hovered) {
    const { board, plotData, rowCard } = this;
    this.hovered = hovered;
    for (const card of board.cards.values()) card.hover(hovered?.[0] ?? null);
    rowCard.element.hidden = true;
    if (hovered?.[0].point === undefined || !plotData) return;
    this.fetchRows();
    const explains = board.explains ? "Click to pick this row." : "";
    const hint = board.host.edit && this.movesSlice ? "Click to pass the slice through this row." : explains;
    rowCard.fill(plotData, hovered[0].point, this.values, [...board.cards.values()], hint);
    rowCard.place(hovered[1].plot.area, hovered[0], board.element);
  }

  get movesSlice() {
    return this.plotData?.plane?.kind === "slice" && !this.board.brief;
  }

  /** Picks the row of a point, and passes a slice through it. @param {number} point */
  async pick(point) {
    const { plotData, board } = this;
    if (board.explains) board.host.edit?.({ point, picture: board.manifest?.picture });
    if (!this.movesSlice) return;
    if (!this.values) await this.fetchRows();
    if (this.values && plotData === this.plotData) this.board.viewBar.send({ row: this.values.positions[point], held: [] });
  }

  /** The rows' values and scores are many, so they are fetched only when they are first needed. */
  fetchRows() {
    const { manifest, parts } = this.board;
    const { signal } = parts.fetching;
    if (manifest && this.coming?.signal !== signal) {
      const draw = () => {
        this.board.render(manifest);
        this.hover(this.hovered);
      };
      const done = parts.fetch(rowKeys(manifest), draw).then(() => {
        if (this.coming?.done === done) this.coming = undefined; // so that what failed to come is asked for again
      });
      this.coming = { signal, done };
    }
    return this.coming?.done;
  }
}
