// The parts that the board holds, and fetching those that it lacks.

/** @typedef {import("./types.js").Manifest} Manifest */
/** @typedef {(keys: string[], signal: AbortSignal) => Promise<any[]>} FetchParts  Those that are ready, if any. */

const RETRY_PAUSE = 2000; // milliseconds

/** The parts that every board draws from. @param {Manifest} manifest */
export function drawnKeys({ plotData, charts, view, colouring, verdict, cards, pins = [] }) {
  const ofCards = [...cards, ...pins].flatMap((card) => [card.thresholdTable, card.surface, card.agreement, card.difference, card.ghost, card.resamples]);
  return [plotData, charts, view, colouring, verdict, ...ofCards, ...pins.map((pin) => pin.plotData)];
}

/** The parts that are about single rows. @param {Manifest} manifest */
export function rowKeys({ values, cards }) {
  return [values, ...cards.map((card) => card.scores)];
}

/** @extends {Map<string, any>} */
export class PartStore extends Map {
  /** @param {FetchParts} fetchParts */
  constructor(fetchParts) {
    super();
    this.fetchParts = fetchParts;
    this.fetching = new AbortController();
  }

  /** Drops all other parts, and ends the fetching that is under way. @param {unknown[]} keys */
  keepOnly(keys) {
    for (const key of this.keys()) if (!keys.includes(key)) this.delete(key);
    this.fetching.abort();
    this.fetching = new AbortController();
  }

  /**
   * Goes on until all have come, the server's board has moved on, or `keepOnly` is called.
   * @param {(string | null | undefined)[]} keys
   * @param {() => void} draw  Called at once, and whenever more have come.
   * @param {(fault: string) => void} [report]  With it, a request that fails is made again.
   * @param {Promise<any[]>} [coming]  Parts that are on their way already.
   */
  async fetch(keys, draw, report = undefined, coming = undefined) {
    const { signal } = this.fetching;
    for (; ; coming = undefined) {
      const missing = /** @type {string[]} */ ([...new Set(keys)].filter((key) => key && !this.has(key)));
      const arriving = missing.length ? (coming ?? this.fetchParts(missing, signal)).catch((error) => error) : undefined;
      draw();
      const arrived = await arriving;
      if (signal.aborted) return;
      const failed = arrived instanceof Error;
      report?.(failed ? arrived.message : "");
      if (failed && report) await new Promise((again) => setTimeout(again, RETRY_PAUSE));
      if (signal.aborted || !arrived || (failed && !report)) return;
      for (const part of failed ? [] : arrived) this.set(part.key, part);
    }
  }
}
