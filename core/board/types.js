// The shapes that payload.py, points.py, threshold_table.py, review.py, pins.py, focusing.py and workspace/run_table.py send.

/**
 * @typedef {{slot: number, title: string, settings: string, line: {color: string, dash: string}, best: boolean,
 *   thresholdTable: string, surface?: string, agreement?: string, scores?: string, difference?: string,
 *   ghost?: string, resamples?: string}} CardEntry
 * @typedef {CardEntry & {plotData: string, threshold: number | null, since: string, apart: boolean}} PinEntry
 * @typedef {{plotData: string, charts: string, cards: CardEntry[], stops: number[], threshold: number,
 *   costThreshold: number, aboutCheapest: string, falseAlarm: number, miss: number, missColumn: string | null, gain: number,
 *   gainColumn: string | null, contact: boolean, budget: "share" | "rows" | null, rule: string | null, ownScales: boolean, flagsBelow: boolean,
 *   offersReview: boolean, reviewCost: number | null, lower: number | null, cheapest: [number, number] | null,
 *   stakes: string | null, byRow: boolean,
 *   chosen: number | null, view: string, values?: string, colouring?: string, verdict?: string, recommendation?: string,
 *   verdicts?: Record<string, string>, costIsError: boolean, rankedBy: string, sortedBy: string,
 *   pins?: PinEntry[], runs?: string, source: string, firstLook?: string, picture?: string, breakdown?: string,
 *   selection?: {text: string, points: number[]}, narrowed?: boolean, row?: {text: string, point: number | null}}} Manifest
 *   `stakes` names the columns by which each row can be decided, and `byRow` says whether it is.
 * @typedef {{text: string, terms: Record<string, string>, recommended: number | null, cannotTell: boolean, chosen: number, band: object | null}} Recommendation
 *   It brings the chosen model's slot where the manifest could not, since that had to wait for the fits.
 * @typedef {"compare" | "lesson" | "explain" | "notebook"} Page
 *
 * @typedef {{label: string, short: string, colour: string, symbol: string}} ClassStyle `short` lacks the target's name, which `classHeading` gives once.
 * @typedef {{x: number[], y: number[], code: number[]}} Points  Positions run from 0 to 1, y upwards.
 * @typedef {{title: string, low: number, high: number, ticks: [number, string][], banded: boolean,
 *   ends: [string, string] | null}} Axis
 * @typedef {{kind: string, axes: Axis[], tag: string, crowded: boolean, train: Points, scored: Points, cover?: number[],
 *   scoredName: string, alwaysTrue: boolean, trainingRows?: number, held?: string, clusters?: {label: string, x: number, y: number}[]}} Plane
 * @typedef {{title: string, help: string, lower_is_better: boolean}} MetricInfo
 * @typedef {{classes: ClassStyle[], classHeading: string, label: string, review: string | null, twoClass: boolean, manyClasses: boolean, positive: number, rows: string, rowsName: string, sizing: string,
 *   caption: string, warnings: string[], mapStopped: boolean, metrics: Record<string, MetricInfo>, aboutAgreement: string, headline: string[], plane: Plane | null}} PlotData
 *
 * @typedef {(number | null)[]} Series  One entry for each stop, or a single entry that holds at all of them.
 * @typedef {{value: Series, low: Series, high: Series, training?: Series, reason: string}} Metric
 * @typedef {{low: number, high: number, counts: number[][], selected?: number[][]}} Histograms
 * @typedef {{rows: number[], predicted: number[], precision: (number | null)[], recall: (number | null)[],
 *   mistakes: number[]}} ByClass  `mistakes` holds places in the flattened matrix, the fullest first.
 * @typedef {{upper: number, lower?: number}} Cut  Rows above `upper` are flagged, and those between the two are reviewed.
 * @typedef {{stops: number[], confusion: number[][][], cost: number[][], profit?: number[][]}} ByHandle
 * @typedef {{confusion: number[][], byClass: ByClass | null, metrics: Record<string, Metric>,
 *   markers: Record<string, Series[]>}} Figures  A matrix is flattened, and any review is its last column.
 * @typedef {Figures & {error?: string, stops: number[], threshold: number | null, scale: [number, number] | null, negated: boolean, budgets: number[], cutOffs: number[],
 *   lowers: number[] | null, byHandle: ByHandle | null, byRow: boolean, saving: {short: string, full: string} | null,
 *   answers: number[], ownAnswers: number[] | null, histograms: Histograms,
 *   traces: Record<string, object>, notes: string[], uncalibrated: boolean, seconds: number}} ThresholdTable
 *   Under review, each stop is a pair with its entry in `lowers`. `ownAnswers` hold at the stop `threshold`.
 *
 * @typedef {{error?: string, levels: number[] | null, complete: boolean, ownBoundary: number[][][],
 *   codes: Uint16Array}} Surface
 * @typedef {{value: number[], classes: number[], trusted: number}} Agreement  At each of the threshold table's stops.
 *
 * @typedef {{error?: string, reason?: string, rows: string, sameRows: boolean, sameCosts: boolean, before?: number[], flipped: Series, mended: Series,
 *   spoilt: Series, cost: Series[], auc: number[] | null}} Difference  `before` is -1 where the pin scored no such row.
 * @typedef {{lines?: number[][][]}} Ghost
 * @typedef {{boundaries: number[][][][], note: string}} Resamples
 * @typedef {{run: string, number: number | null, name: string, starred: boolean, title: string, settings: string,
 *   change: string, scoredOn: string, comparable: boolean, onBoard: boolean, figures: Record<string, number | null>,
 *   thumbnail: string}} Run
 * @typedef {{metrics: {name: string, title: string, lower: boolean}[], optimism: string[], rows: Run[]}} RunTable
 *
 * @typedef {{error?: string, by: string[], title: string, stops: number[], lowers: number[] | null, sentences: string[][], ownSentences: string[],
 *   chosen: number, answers: string[],
 *   groups: {label: string, rows: number, share: string, small: boolean}[], models: {title: string, colour: string, stop: number}[],
 *   metrics: {name: string, title: string, help: string, span: number[], main: boolean}[], codes: Uint16Array}} Breakdown
 *   The codes run over value, low, high and mark; then groups, models, metrics and stops.
 *
 * A point is a position among the plane's training rows followed by its scored ones.
 * @typedef {{positions: number[], columns: {name: string, cells: string[]}[], more: number}} Values
 * @typedef {{p: number[], code: number[] | null}} Scores
 * @typedef {{title: string, keys: [label: string, colour: string][], codes: number[]}} Colouring
 *
 * @typedef {{kind?: string, axes?: string[] | null, row?: number | null, held?: [string, string | number][],
 *   colour?: string | null, chart?: string, bins?: boolean, resamples?: boolean}} ViewEdit
 * @typedef {{kind: string, kinds: [string, string][], axes: string[] | null, axis_columns: string[], pairs: string[][],
 *   colour: string | null, colour_columns: string[], held: {name: string, value: string | number | null, levels: string[]}[],
 *   held_columns: number, row: number | null, edited: [string, string | number][], resamples: boolean | null}} Choices
 * @typedef {{name: string, title: string, help: string, layout: any, guides: object[], empty: string,
 *   options: [name: string, title: string, edit: ViewEdit][], option: string}} Chart
 *
 * @typedef {{threshold?: number | null, falseAlarm?: number | string | null, miss?: number | string | null, gain?: number | string | null,
 *   reviewCost?: number | string | null, lower?: number, share?: number | null, rows?: number | null, reading?: string, retry?: boolean, everyRow?: true,
 *   cell?: [slot: number, actual: number, predicted: number], trueClass?: number, view?: ViewEdit, clear?: true,
 *   stroke?: {code: number | null, spots: number[][]}, knob?: {slot: number, name: string, value: string}, undo?: true,
 *   redo?: true, pin?: number, unpin?: number, run?: string, starred?: boolean, name?: string, restore?: true,
 *   group?: number, by?: string[], points?: number[], point?: number, picture?: string, narrow?: boolean,
 *   unselect?: true, list?: true, explain?: true}} Edit
 * @typedef {{classes: ClassStyle[], eraser: number, blank: PlotData | null}} Paint
 */

export {};
