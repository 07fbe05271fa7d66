// The slider's track, with one handle or two. A drag stays in the browser; only its end is reported.

import { el, setChildren } from "./dom.js";

const KEY_PAUSE = 250;

/** @typedef {"upper" | "lower"} Handle */

export class Slider {
  /**
   * @param {(handle: Handle, stop: number) => void} onMove
   * @param {() => void} onRest  Called when a handle that has moved is let go, or its keys have been still for a while.
   */
  constructor(onMove, onRest) {
    this.held = false;
    this.unreported = false;
    this.pause = 0;
    this.paired = false;
    /** @param {Handle} handle @param {string} label */
    const input = (handle, label) => el("input", { type: "range", min: "0", step: "1", class: `bl-${handle}`, "aria-label": label });
    this.inputs = { lower: input("lower", "Lower threshold"), upper: input("upper", "Threshold") };
    this.marks = [0, 1].map(() => el("span", { class: "bl-mark", "aria-hidden": "true" }));
    this.band = el("span", { class: "bl-band" });
    this.element = el("div", { class: "bl-track" }, this.inputs.upper);
    for (const handle of /** @type {const} */ (["lower", "upper"])) {
      const range = this.inputs[handle];
      range.oninput = () => {
        const { lower, upper } = this.inputs;
        // A handle stops at the other.
        if (this.paired && lower.valueAsNumber > upper.valueAsNumber) range.value = (range === lower ? upper : lower).value;
        this.unreported = true;
        onMove(handle, range.valueAsNumber);
        if (!this.held) wait();
      };
      range.onpointerdown = () => (this.held = true);
      range.onpointerup = range.onpointercancel = () => {
        this.held = false;
        if (this.unreported) onRest();
      };
      const wait = () => {
        clearTimeout(this.pause);
        this.pause = setTimeout(() => (this.held ? (this.pause = 0) : onRest()), KEY_PAUSE);
      };
      // An Undo must find the last arrow key's step among the edits, so Ctrl or a click elsewhere ends the pause.
      const restNow = () => this.pause && !this.held && onRest();
      range.onblur = restNow;
      range.onkeydown = ({ key }) => void (["Control", "Meta"].includes(key) && restNow());
    }
  }

  /** Notes that the server has been told where the handles are. */
  reported() {
    clearTimeout(this.pause);
    [this.pause, this.unreported] = [0, false];
  }

  /**
   * @param {number} stops  How many there are.
   * @param {boolean} paired  Whether there is a lower handle.
   * @param {number[]} marked  The stops that the costs call for.
   */
  layOut(stops, paired, marked) {
    const { lower, upper } = this.inputs;
    lower.max = upper.max = String(stops - 1);
    this.paired = paired;
    this.element.classList.toggle("bl-paired", paired);
    const marks = marked.map((stop, i) => {
      this.marks[i].textContent = marked.length > 1 ? "" : "cheapest";
      this.marks[i].style.setProperty("--at", String(stop / (stops - 1)));
      return this.marks[i];
    });
    // The upper handle is never taken out of the page, or it would lose the focus.
    if (paired && !lower.isConnected) upper.before(this.band, lower);
    if (!paired) for (const element of [this.band, lower]) element.remove();
    setChildren(this.element, [...(paired ? [this.band, lower] : []), upper, ...marks]);
  }

  /** @param {Handle} handle @param {number} stop @param {string} text */
  show(handle, stop, text) {
    const range = this.inputs[handle];
    if (range.valueAsNumber !== stop) range.valueAsNumber = stop;
    range.ariaValueText = text;
    if (this.paired) this.element.style.setProperty(`--${handle}`, String(stop / Number(range.max)));
  }
}
