// The pinned cards. Each has plot data and a threshold of its own, so the slider leaves it alone.

import { Card } from "./card.js";
import { setText } from "./dom.js";

/** @typedef {import("./types.js").PinEntry} PinEntry */
/** @typedef {import("./types.js").PlotData} PlotData */

export class Pins {
  /** @param {import("./board.js").Board} board */
  constructor(board) {
    this.board = board;
    /** @type {Map<number, Card>} By slot. */
    this.cards = new Map();
  }

  /** @param {PinEntry[]} entries @param {boolean} restyled  Whether the board's look has changed. */
  take(entries, restyled) {
    const { parts } = this.board;
    const before = this.cards;
    this.cards = new Map();
    for (const entry of entries) {
      const plotData = parts.get(entry.plotData);
      if (!plotData) continue;
      const kept = before.get(entry.slot);
      const card = kept && kept.plot.plotData === plotData ? kept : this.newCard(entry, plotData);
      this.cards.set(entry.slot, card);
      const moved = pinnedThreshold(card) !== entry.threshold;
      setText(card.since, `Pinned. ${footer(entry)}`);
      if (card.take(entry, parts) || moved || restyled) this.draw(card);
    }
  }

  /** @param {PinEntry} entry @param {PlotData} plotData */
  newCard(entry, plotData) {
    return new Card(entry, plotData, new Map(), {
      hover: (spot, card) => card.hover(spot),
      redraw: (card) => this.draw(card),
      unpin: () => this.board.host.edit?.({ unpin: entry.slot }),
    });
  }

  /**
   * The live cards, each after its pin; then the pins whose models have been removed.
   * @param {Map<number, Card>} live  By slot.
   */
  among(live) {
    const cards = [];
    for (const [slot, card] of live) {
      const pin = this.cards.get(slot);
      if (pin) cards.push(pin);
      cards.push(card);
    }
    for (const [slot, pin] of this.cards) if (!live.has(slot)) cards.push(pin);
    return cards;
  }

  drawAll() {
    for (const card of this.cards.values()) this.draw(card);
  }

  /** @param {Card} card */
  draw(card) {
    const { look, shown } = this.board;
    const { plotData } = card.plot;
    const threshold = pinnedThreshold(card) ?? card.thresholdTable?.threshold ?? 0.5;
    card.draw({ upper: threshold }, plotData === shown?.plotData ? look : forOtherPoints(look), { named: plotData.twoClass });
  }
}

/** Says how the board differs from a pin. @param {PinEntry} entry */
function footer({ apart, since }) {
  if (apart) return since ? `The board differs: ${since}` : "It is not one of the board's models.";
  return since ? `Since then: ${since}` : "Change something, and compare.";
}

/** Null where a rule or the rows' own stakes set it, and it comes with the card's numbers. @param {Card} card */
const pinnedThreshold = (card) => /** @type {PinEntry} */ (card.entry).threshold;

/** A colouring, a selection and a class that was found are of the live points. @param {import("./marks.js").Look} look */
function forOtherPoints(look) {
  return { ...look, marking: look.marking && { ...look.marking, colouring: undefined, selected: undefined, row: undefined, found: undefined } };
}
