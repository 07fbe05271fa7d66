import { el } from "./dom.js";
import { count } from "./format.js";
import { classIcon } from "./marks.js";

/** @typedef {import("./marks.js").Marking} Marking */

/**
 * What the marks mean, which rows they are, and what kind of picture this is.
 * @param {import("./types.js").PlotData} plotData @param {Marking} marking
 * @param {(name: "training" | "mistakes", shown: boolean) => void} onToggle
 */
export function legend(plotData, marking, onToggle) {
  const classes = plotData.classes.map((style, code) => {
    const positive = plotData.twoClass && code === plotData.positive ? [el("em", {}, "positive")] : [];
    return el("span", {}, classIcon(style), style.label, ...positive);
  });
  /** @param {string} kind */
  const icon = (kind) => el("i", { class: `bl-key bl-key-${kind}` });
  /** @param {string} kind @param {string} text */
  const key = (kind, text) => el("span", { class: "bl-quiet" }, icon(kind), text);
  /** @param {"training" | "mistakes"} name @param {string} kind @param {string} text */
  const toggle = (name, kind, text) => {
    const box = el("input", { type: "checkbox", ...(marking[name] && { checked: "" }) });
    box.onchange = () => onToggle(name, box.checked);
    return el("label", { class: "bl-quiet" }, box, icon(kind), text);
  };
  const training = plotData.plane?.train.x.length;
  const every = plotData.plane?.trainingRows ?? 0;
  const sample = training && training < every ? ` of ${count(every)}` : "";
  const marks = plotData.plane
    ? [
        key("scored", plotData.rows),
        ...(training ? [toggle("training", "train", `${count(training)}${sample} training`)] : []),
        toggle("mistakes", "ring", "mistake"),
      ]
    : [el("span", { class: "bl-quiet" }, plotData.rows)];
  const own = key("own", "SVM's own boundary");
  own.classList.add("bl-own");
  return el(
    "div",
    { class: "bl-legend" },
    ...(plotData.label ? [el("b", {}, `${plotData.label}:`)] : []),
    ...classes,
    ...marks,
    own,
    ...(marking.colouring && plotData.plane ? [colourKeys(marking.colouring)] : []),
    el("p", { class: "bl-caption" }, ...(plotData.caption ? [plotData.caption] : [])),
    ...plotData.warnings.map((text) => el("p", { class: "bl-warning" }, text)),
  );
}

/** @param {import("./types.js").Colouring} colouring */
function colourKeys({ title, keys }) {
  const swatches = keys.map(([label, colour]) =>
    el("span", {}, el("i", { class: "bl-key bl-key-scored", style: `color: ${colour}` }), label),
  );
  const shapes = el("span", { class: "bl-quiet" }, "Shapes still show the class.");
  return el("p", { class: "bl-colours" }, el("b", {}, `${title}:`), ...swatches, shapes);
}
