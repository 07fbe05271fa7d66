// What a card shows in place of a picture: one lane of scores for each class.

import { number } from "./format.js";
import { FADED } from "./marks.js";

const MOST_SQUEEZED = 0.7; // of a name's own width

/**
 * @param {{plotData: import("./types.js").PlotData, box: {width: number, height: number}}} plot
 * @param {CanvasRenderingContext2D} context
 * @param {import("./types.js").ThresholdTable} thresholdTable  Its histograms are in the units of the user's column.
 * @param {number} threshold
 * @param {import("./marks.js").Look} look
 */
export function drawHistograms({ plotData, box }, context, { histograms, negated }, threshold, look) {
  const { low, high, counts, selected } = histograms;
  const cutOff = negated ? -threshold : threshold;
  const floor = box.height - 20;
  const lane = floor / counts.length;
  context.font = `${11 * look.zoom}px sans-serif`;
  // In narrow lanes a name above the bars would cover them, so it stands beside them, unless it could not be read there.
  const names = plotData.classes.map(({ label, short }) => (plotData.twoClass ? label : short));
  const fitsBeside = () => names.every((label) => context.measureText(label).width * MOST_SQUEEZED <= box.width / 4 - 8);
  const gutter = lane >= 12 && lane < 36 && fitsBeside() ? box.width / 4 : 0;
  Object.assign(context, { strokeStyle: look.paper, lineWidth: 3, lineJoin: "round" });
  counts.forEach((bins, code) => {
    const [tallest, width] = [Math.max(1, ...bins), (box.width - gutter) / bins.length];
    context.fillStyle = plotData.classes[code].colour;
    for (const layer of selected ? [bins, selected[code]] : [bins]) {
      context.globalAlpha = selected && layer === bins ? 1.5 * FADED : 1;
      layer.forEach((rows, bin) => {
        const height = rows && Math.max(1, (rows / tallest) * Math.max(lane - 20, lane * 0.7));
        context.fillRect(gutter + bin * width + 0.5, (code + 1) * lane - height, width - 1, height);
      });
    }
    context.fillStyle = look.ink;
    context.textAlign = "left";
    if (lane < 12) return;
    const [label, baseline, room] = [names[code], code * lane + 14, (gutter || box.width) - 8];
    if (lane < 36 && !gutter) context.strokeText(label, 5, baseline, room);
    context.fillText(label, 5, baseline, room);
  });
  const title = plotData.twoClass ? `${negated ? "low means" : "score for"} ${plotData.classes[plotData.positive].label}` : `score for the true ${plotData.classHeading || "class"}`;
  const ends = low === 0 && high === 1 ? ["0", "1"] : [number(low), number(high)];
  const between = box.width - gutter - 2 * (10 + Math.max(...ends.map((end) => context.measureText(end).width)));
  [ends[0], title, ends[1]].forEach((text, i) => {
    context.textAlign = /** @type {CanvasTextAlign} */ (["left", "center", "right"][i]);
    context.fillText(text, gutter + 4 + (i * (box.width - gutter - 8)) / 2, box.height - 5, i === 1 ? between : box.width);
  });
  if (plotData.twoClass) context.fillRect(gutter + ((cutOff - low) / (high - low)) * (box.width - gutter) - 0.75, 0, 1.5, floor);
}
