// A slider that says where it is while it is held, so that the board can follow. Streamlit's reports only on release.

/**
 * @typedef {{label: string, help: string, stops: string[], at: number, slot: number, name: string, outbox: string,
 *   heard: Record<string, number>}} Knob
 */

/** @param {{parentElement: HTMLElement, data: Knob}} component */
export default function mount({ parentElement, data }) {
  import(new URL(`.${data.outbox}`, location.href).href).then(({ outbox }) => draw(parentElement, data, outbox));
}

/** @param {HTMLElement} parent @param {Knob} data @param {import("../../../core/board/outbox.js").Outbox} outbox */
function draw(parent, data, outbox) {
  if (!parent.querySelector(".bl-knob")) {
    parent.insertAdjacentHTML("beforeend", '<label class="bl-knob"><span></span><b></b><input type="range"></label>');
  }
  const knob = /** @type {HTMLElement} */ (parent.querySelector(".bl-knob"));
  const [title, shown, input] = /** @type {[HTMLElement, HTMLElement, HTMLInputElement]} */ (/** @type {unknown} */ (knob.children));
  title.textContent = input.ariaLabel = data.label;
  title.title = input.ariaDescription = data.help;
  // The server may answer an earlier move after the hand has made the next. It will hear that one too.
  if (input.oninput && (input.matches(":active") || !outbox.covers(data.heard, Number(knob.dataset.sent ?? 0)))) return;
  const show = () => (input.ariaValueText = shown.textContent = data.stops[input.valueAsNumber]);
  const setting = () => ({ slot: data.slot, name: data.name, value: show() });
  Object.assign(input, { max: data.stops.length - 1, value: data.at });
  show();
  input.oninput = () => document.dispatchEvent(new CustomEvent("bl-knob", { detail: setting() }));
  input.onchange = () => (knob.dataset.sent = String(outbox.send({ knob: setting() })));
}
