// The one selection: drawing round points, and the bar that says what is selected.

import { el, setText } from "./dom.js";

const LEAST_DRAG = 12; // pixels; a shorter one is a click
const HINT = "Click a point, or draw round several. The rows light up in every card.";

/** Whether a closed path surrounds a point. @param {number[][]} path @param {number} x @param {number} y */
export function surrounds(path, x, y) {
  let inside = false;
  path.forEach(([x1, y1], i) => {
    const [x0, y0] = path.at(i - 1) ?? [x1, y1];
    if (y0 > y !== y1 > y && x < x0 + ((y - y0) * (x1 - x0)) / (y1 - y0)) inside = !inside;
  });
  return inside;
}

export class SelectionBar {
  /** @param {(edit: import("./types.js").Edit) => void} send */
  constructor(send) {
    /** @param {string} label @param {import("./types.js").Edit} edit */
    const button = (label, edit) => Object.assign(el("button", { type: "button" }, label), { onclick: () => send(edit) });
    this.text = el("span", { role: "status" });
    this.narrow = el("input", { type: "checkbox" });
    this.narrow.onchange = () => send({ narrow: this.narrow.checked });
    this.list = button("List", { list: true });
    this.tools = el("span", {}, el("label", {}, this.narrow, "Count only these"), this.list);
    this.explain = button("", { explain: true });
    this.clear = button("Clear selection", { unselect: true });
    this.element = el("div", { class: "bl-selection", hidden: "" }, this.text, this.tools, this.explain, this.clear);
  }

  /** @param {import("./types.js").Manifest} manifest @param {import("./types.js").Page} page */
  take({ selection, row, narrowed }, page) {
    const offered = Boolean(row && page === "compare");
    setText(this.text, selection?.text ?? (offered ? "" : HINT));
    setText(this.explain, `Explain ${row?.text.toLowerCase() ?? ""}`);
    this.list.hidden = page === "notebook";
    this.narrow.checked = Boolean(narrowed);
    this.tools.hidden = !selection;
    this.explain.hidden = !offered;
    this.clear.hidden = !selection && !offered;
    this.element.hidden = !selection && !offered && page !== "explain";
    this.element.classList.toggle("bl-selected", Boolean(selection || offered));
  }
}

/**
 * Follows a drag on a picture. A finger scrolls the page instead.
 * @param {PointerEvent} event @param {(path: number[][]) => void} done  Its places run from 0 to 1, y upwards.
 */
export function lasso(event, done) {
  const area = /** @type {Element} */ (event.target).closest(".bl-card:not(.bl-pinned) .bl-plot:not(.bl-scores) .bl-area");
  if (!area || event.button || event.pointerType === "touch") return;
  const { left, bottom, width, height } = area.getBoundingClientRect();
  const canvas = el("canvas", { class: "bl-lasso", width: String(width), height: String(height) });
  const path = [[event.clientX, event.clientY]];
  const drag = new AbortController();
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(context, { strokeStyle: getComputedStyle(area).color, fillStyle: "rgb(125 138 160 / 0.2)", lineWidth: 1.5 });
  /** @param {PointerEvent} at */
  const move = ({ clientX, clientY }) => {
    path.push([clientX, clientY]);
    if (!canvas.isConnected && Math.hypot(clientX - path[0][0], clientY - path[0][1]) > LEAST_DRAG) area.append(canvas);
    context.clearRect(0, 0, width, height);
    context.beginPath();
    for (const [x, y] of path) context.lineTo(x - left, y - bottom + height);
    context.fill();
    context.stroke();
  };
  /** @param {Event} last */
  const end = ({ type }) => {
    drag.abort();
    if (!canvas.isConnected) return;
    canvas.remove();
    // The click that ends a drag is not one on a point.
    addEventListener("click", (click) => click.stopPropagation(), { capture: true, once: true, signal: AbortSignal.timeout(50) });
    if (type === "pointerup") done(path.map(([x, y]) => [(x - left) / width, (bottom - y) / height]));
  };
  addEventListener("pointermove", move, { signal: drag.signal });
  for (const name of ["pointerup", "pointercancel"]) addEventListener(name, end, { signal: drag.signal });
}
