// The legend above the cards.

import { directions } from "./axes.js";
import { el } from "./dom.js";
import { count } from "./format.js";
import { classIcon } from "./marks.js";

/** @typedef {import("./marks.js").Marking} Marking */

const TURNED = "Bars show a model's scores in each class. They replace its picture if that would mislead, or if you chose Show scores.";

/**
 * What the marks mean, which rows they are, and what kind of picture this is.
 * @param {import("./types.js").PlotData} plotData @param {Marking} marking
 * @param {HTMLElement} [search]  A search box, which stands for the classes when they are many.
 */
export function legend(plotData, marking, search) {
  /** @param {string} kind */
  const icon = (kind) => el("i", { class: `bl-key bl-key-${kind}` });
  /** @param {string} kind @param {string} text */
  const key = (kind, text) => el("span", { class: "bl-quiet" }, icon(kind), text);

  const { plane } = plotData;
  const element = el("div", { class: "bl-legend" });
  const headed = plotData.classHeading && !plotData.twoClass; // among many classes, the target is named once
  if (headed) element.append(el("b", {}, `${plotData.classHeading}:`));
  /** @param {import("./types.js").ClassStyle} style @param {number} code */
  const entry = (style, code) => {
    const positive = plotData.twoClass && code === plotData.positive ? [el("em", {}, "positive")] : [];
    return el("span", {}, classIcon(style), headed ? style.short : style.label, ...positive);
  };
  element.append(...(search ? [search] : plotData.classes.map(entry)));
  if (plotData.review && (plane || plotData.twoClass)) element.append(el("span", {}, icon("review"), plotData.review));
  if (plane) {
    const [drawn, every] = [plane.train.x.length, plane.trainingRows ?? 0];
    const sample = drawn < every ? ` of ${count(every)}` : "";
    element.append(key("scored bl-key-rows", plotData.rows));
    if (drawn && marking.training) element.appendChild(key("train", `${count(drawn)}${sample} training`)).classList.add("bl-of-points");
    const ringed = plane.kind === "whole" || marking.selected;
    if (marking.mistakes) element.appendChild(key(ringed ? "ring" : "scored", "mistake")).classList.add("bl-of-points");
    if (marking.mistakes && !ringed) element.appendChild(key("ring", "another model gets it right")).classList.add("bl-avoidable");
  } else {
    element.append(el("span", { class: "bl-quiet" }, plotData.rows));
  }
  element.appendChild(key("own", "SVM's own boundary")).classList.add("bl-own");
  if (plane && marking.colouring) element.append(colourKeys(marking.colouring));
  element.append(el("div", { class: "bl-reading" }, el("p", { class: "bl-caption" }, plotData.caption), plane ? directions(plane.axes) : ""));
  if (plane) element.append(el("p", { class: "bl-turned bl-quiet" }, TURNED));
  return element;
}

/**
 * The check boxes that say which marks are drawn.
 * @param {import("./types.js").PlotData} plotData @param {Marking} marking
 * @param {(name: "training" | "mistakes", shown: boolean) => void} onToggle
 */
export function markSwitches({ plane }, marking, onToggle) {
  /** @param {"training" | "mistakes"} name @param {string} text */
  const toggle = (name, text) => {
    const box = el("input", { type: "checkbox", checked: marking[name] });
    box.onchange = () => onToggle(name, box.checked);
    return el("label", {}, box, text);
  };
  if (!plane) return [];
  return [...(plane.train.x.length ? [toggle("training", "Draw training rows")] : []), toggle("mistakes", "Mark mistakes")];
}

/** @param {import("./types.js").Colouring} colouring */
function colourKeys({ title, keys }) {
  const swatches = keys.map(([label, colour]) =>
    el("span", {}, el("i", { class: "bl-key bl-key-scored", style: `color: ${colour}` }), label),
  );
  const shapes = el("span", { class: "bl-quiet" }, "Shapes still show the class.");
  return el("p", { class: "bl-colours" }, el("b", {}, `${title}:`), ...swatches, shapes);
}
