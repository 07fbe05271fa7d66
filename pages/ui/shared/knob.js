// A slider that says where it is while it is held, so that the board can follow. Streamlit's reports only on release.

/** @typedef {{label: string, help: string, stops: string[], at: number, slot: number, name: string}} Knob */

/** @param {{parentElement: HTMLElement, data: Knob, setStateValue: (name: string, value: object) => void}} component */
export default function mount({ parentElement, data, setStateValue }) {
  if (!parentElement.querySelector(".bl-knob")) {
    parentElement.insertAdjacentHTML("beforeend", '<label class="bl-knob"><span></span><b></b><input type="range"></label>');
  }
  const knob = /** @type {HTMLElement} */ (parentElement.querySelector(".bl-knob"));
  const [title, shown, input] = /** @type {[HTMLElement, HTMLElement, HTMLInputElement]} */ (/** @type {unknown} */ (knob.children));
  const show = () => (input.ariaValueText = shown.textContent = data.stops[input.valueAsNumber]);
  title.textContent = input.ariaLabel = data.label;
  title.title = input.ariaDescription = data.help;
  // The server may answer an earlier move after the hand has made the next. It will hear that one too.
  if (knob.dataset.sent === data.stops[data.at]) delete knob.dataset.sent;
  if (!input.matches(":active") && !(knob.dataset.sent && input.matches(":focus"))) {
    Object.assign(input, { max: data.stops.length - 1, value: data.at });
    show();
  }
  input.oninput = () => document.dispatchEvent(new CustomEvent("bl-knob", { detail: { slot: data.slot, name: data.name, value: show() } }));
  input.onchange = () => setStateValue("moved", { to: (knob.dataset.sent = show()), at: Date.now() });
}
