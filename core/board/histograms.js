// What a card shows in place of a picture: one lane of scores for each class.

import { number } from "./format.js";
import { hatch } from "./hatching.js";
import { FADED } from "./marks.js";

const MOST_SQUEEZED = 0.7; // of a name's own width
const NARROWEST_LANE = 12; // pixels, for a name to fit
const POOLED = "#8a93a3";

/**
 * @param {{plotData: import("./types.js").PlotData, box: {width: number, height: number}}} plot
 * @param {CanvasRenderingContext2D} context
 * @param {import("./types.js").ThresholdTable} thresholdTable  Its histograms are in the units of the user's column.
 * @param {import("./types.js").Cut} cut
 * @param {import("./marks.js").Look} look
 */
export function drawHistograms({ plotData, box }, context, { histograms, negated }, { upper, lower = upper }, look) {
  const { low, high } = histograms;
  const floor = box.height - 20;
  const found = look.marking?.found;
  const lanes = lanesOf(plotData, histograms, floor, found);
  const lane = floor / lanes.length;
  context.font = `${11 * look.zoom}px sans-serif`;
  // In narrow lanes a name above the bars would cover them, so it stands beside them, unless it could not be read there.
  const fitsBeside = () => lanes.every(({ name }) => context.measureText(name).width * MOST_SQUEEZED <= box.width / 4 - 8);
  const gutter = lane >= NARROWEST_LANE && lane < 36 && fitsBeside() ? box.width / 4 : 0;
  const [from, to] = [lower, upper].map((threshold) => gutter + (((negated ? -threshold : threshold) - low) / (high - low)) * (box.width - gutter));
  if (from < to) hatch(context, from, 0, to - from, floor);
  Object.assign(context, { strokeStyle: look.paper, lineWidth: 3, lineJoin: "round" });
  lanes.forEach(({ name, colour, bins, selected, faded }, place) => {
    const [tallest, width] = [Math.max(1, ...bins), (box.width - gutter) / bins.length];
    context.fillStyle = colour;
    for (const layer of selected ? [bins, selected] : [bins]) {
      context.globalAlpha = faded || (selected && layer === bins) ? 1.5 * FADED : 1;
      layer.forEach((rows, bin) => {
        const height = rows && Math.max(1, (rows / tallest) * Math.max(lane - 20, lane * 0.7));
        context.fillRect(gutter + bin * width + 0.5, (place + 1) * lane - height, width - 1, height);
      });
    }
    Object.assign(context, { fillStyle: look.ink, textAlign: "left", globalAlpha: 1 });
    if (lane < NARROWEST_LANE) return;
    const [baseline, room] = [place * lane + 14, (gutter || box.width) - 8];
    if (lane < 36 && !gutter) context.strokeText(name, 5, baseline, room);
    context.fillText(name, 5, baseline, room);
  });
  const title = plotData.twoClass ? `${negated ? "low means" : "score for"} ${plotData.classes[plotData.positive].label}` : `score for the true ${plotData.classHeading || "class"}`;
  const ends = low === 0 && high === 1 ? ["0", "1"] : [number(low), number(high)];
  const between = box.width - gutter - 2 * (10 + Math.max(...ends.map((end) => context.measureText(end).width)));
  [ends[0], title, ends[1]].forEach((text, i) => {
    context.textAlign = /** @type {CanvasTextAlign} */ (["left", "center", "right"][i]);
    context.fillText(text, gutter + 4 + (i * (box.width - gutter - 8)) / 2, box.height - 5, i === 1 ? between : box.width);
  });
  if (plotData.twoClass) for (const x of new Set([from, to])) context.fillRect(x - 0.75, 0, 1.5, floor);
}

/**
 * A lane for each class. Many classes that have no room for that share one, above a lane for any class that was found.
 * @param {import("./types.js").PlotData} plotData @param {import("./types.js").Histograms} histograms
 * @param {number} height @param {number | undefined} found
 */
function lanesOf({ classes, twoClass, manyClasses }, { counts, selected }, height, found) {
  const lanes = classes.map(({ label, short, colour }, code) => {
    return { name: twoClass ? label : short, colour, bins: counts[code], selected: selected?.[code], faded: found !== undefined && found !== code };
  });
  if (!manyClasses || height / lanes.length >= NARROWEST_LANE) return lanes;
  /** @param {number[][]} layers */
  const stacked = (layers) => layers.reduce((sums, bins) => sums.map((sum, bin) => sum + bins[bin]));
  const pooled = { name: "All classes", colour: POOLED, bins: stacked(counts), selected: selected && stacked(selected), faded: false };
  return found === undefined ? [pooled] : [pooled, lanes[found]];
}
