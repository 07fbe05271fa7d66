// The labels along a picture's edges.

import { el } from "./dom.js";

/** @typedef {import("./types.js").Axis} Axis */

const LETTERS_ON_EDGE = 44;
const ARROWS = ["←→", "↓↑"];
const WAYS = [["Left", "Right"], ["Down", "Up"]];

/** @param {Axis} axis @param {number} place */
export function along({ low, high }, place) {
  return (place - low) / (high - low);
}

/** The ticks that are written on the edge. Levels whose names have no room there are named inside their bands. @param {Axis} axis */
export function edgeTicks({ banded, ticks }) {
  const letters = ticks.length * Math.max(0, ...ticks.map(([, text]) => text.length));
  return banded && letters > LETTERS_ON_EDGE ? [] : ticks;
}

/** What most marks the rows towards each edge of a map. It is said once, for all the cards. @param {Axis[]} axes */
export function directions(axes) {
  const ends = axes.flatMap(({ ends }, up) =>
    (ends ?? []).map((text, high) => text && el("span", {}, el("b", { role: "img", "aria-label": WAYS[up][high] }, ARROWS[up][high]), ` ${text.split(", ")[0]}`)),
  );
  return ends.some(Boolean) ? el("p", { class: "bl-directions" }, ...ends.filter(Boolean)) : "";
}

/** @param {Axis} axis @param {"x" | "y"} name */
export function axisLabels(axis, name) {
  if (axis.ends) {
    const [low, high] = axis.ends.map((text) => el("i", { title: text }, ...text.split(/(?=, )/).map((term) => el("u", {}, term))));
    const ends = [axis.ends[0] ? ["←", low] : [], axis.ends[1] ? [high, "→"] : []];
    return el("div", { class: `bl-axis bl-${name} bl-ends` }, ...ends.map((parts) => el("small", {}, ...parts)));
  }
  const side = name === "x" ? "left" : "bottom";
  const room = axis.banded ? `; max-inline-size: ${98 / axis.ticks.length}%` : "";
  const ticks = edgeTicks(axis).map(([place, text]) =>
    el("span", { style: `${side}: ${100 * along(axis, place)}%${room}`, title: axis.banded && text }, text),
  );
  return el("div", { class: `bl-axis bl-${name}` }, el("b", { title: axis.title }, axis.title), ...ticks);
}
