import { el } from "./dom.js";
import { count } from "./format.js";
import { classIcon } from "./marks.js";

/**
 * What the marks mean, which rows they are, and what kind of picture this is.
 * @param {import("./types.js").Scene} scene
 * @param {HTMLElement} shortfall  Filled in later.
 */
export function legend(scene, shortfall) {
  const classes = scene.classes.map((style, code) => {
    const positive = scene.twoClass && code === scene.positive ? [el("em", {}, "positive")] : [];
    return el("span", {}, classIcon(style), style.label, ...positive);
  });
  /** @param {string} kind @param {string} text */
  const key = (kind, text) => el("span", { class: "bl-quiet" }, el("i", { class: `bl-key bl-key-${kind}` }), text);
  const training = scene.plane?.train.x.length;
  const marks = scene.plane
    ? [...(training ? [key("train", `${count(training)} training`)] : []), key("scored", scene.rows), key("ring", "mistake")]
    : [el("span", { class: "bl-quiet" }, scene.rows)];
  const own = key("own", "SVM's own boundary");
  own.classList.add("bl-own");
  return el(
    "div",
    { class: "bl-legend" },
    ...(scene.label ? [el("b", {}, `${scene.label}:`)] : []),
    ...classes,
    ...marks,
    own,
    el("p", { class: "bl-caption" }, ...(scene.caption ? [scene.caption, " ", shortfall] : [])),
    ...scene.warnings.map((text) => el("p", { class: "bl-warning" }, text)),
  );
}
