// The parts that the board holds, and fetching those that it lacks.

/** @typedef {import("./types.js").Manifest} Manifest */
/** @typedef {string | null | undefined} Key  A manifest has none for a part that its board does without. */
/**
 * Gives those that are ready, if any; nothing once the server's board has moved on.
 * @typedef {(keys: string[], signal: AbortSignal) => Promise<any[] | undefined>} FetchParts
 */

const RETRY_PAUSE = 2000; // milliseconds

/** The parts that every board draws from. @param {Manifest} manifest */
export function drawnKeys({ plotData, charts, view, colouring, verdict, recommendation, cards, pins = [] }) {
  const ofCards = [...cards, ...pins].flatMap((card) => [card.thresholdTable, card.surface, card.agreement, card.difference, card.ghost, card.resamples]);
  return [plotData, charts, view, colouring, verdict, recommendation, ...ofCards, ...pins.map((pin) => pin.plotData)];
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

  /** Drops all other parts, and ends the fetching that is under way. @param {Key[]} keys */
  keepOnly(keys) {
    for (const key of this.keys()) if (!keys.includes(key)) this.delete(key);
    this.fetching.abort();
    this.fetching = new AbortController();
  }

  /**
   * Goes on until all have come, the server's board has moved on, or `keepOnly` is called.
   * @param {Key[]} keys
   * @param {() => void} onArrival  Called whenever more have come.
   * @param {object} [options]
   * @param {(fault: string) => void} [options.report]  With it, a request that fails is made again.
   * @param {Promise<any[]>} [options.coming]  Parts that are on their way already.
   */
  async fetch(keys, onArrival, { report, coming } = {}) {
    const { signal } = this.fetching;
    let request = this.request(keys, signal, coming);
    while (!signal.aborted) {
      const answer = await request;
      if (signal.aborted) return;
      if (answer instanceof Error) {
        if (!report) return;
        report(answer.message);
        await new Promise((resume) => setTimeout(resume, RETRY_PAUSE));
        if (!signal.aborted) request = this.request(keys, signal);
        continue;
      }
      report?.("");
      if (!answer) return;
      for (const part of answer) this.set(part.key, part);
      request = this.request(keys, signal); // first, so that the server works while the board draws
      if (answer.length) onArrival();
    }
  }

  /**
   * Some of the missing parts, or the error; nothing if there is no more to wait for.
   * @param {Key[]} keys @param {AbortSignal} signal @param {Promise<any[]>} [coming]
   * @returns {Promise<any[] | Error | undefined> | undefined}
   */
  request(keys, signal, coming) {
    const missing = /** @type {string[]} */ ([...new Set(keys)].filter((key) => key && !this.has(key)));
    if (!missing.length) return undefined;
    return (coming ?? this.fetchParts(missing, signal)).catch((error) => error);
  }
}
