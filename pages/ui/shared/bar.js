// The board's slider, or its costs, by themselves, for a page that has no cards.

/** @typedef {{files: string, manifest: any, only: "costs" | "slider", heard: Record<string, number>}} Bar */

/** @type {WeakMap<HTMLElement, Promise<(data: Bar) => void>>} */
const mounted = new WeakMap();

/** @param {HTMLElement} parent @param {Bar} bar */
async function create(parent, { files, only }) {
  const load = (/** @type {string} */ name) => import(new URL(`.${files}/${name}.js`, location.href).href);
  const [{ Controls }, { outbox }] = await Promise.all([load("controls"), load("outbox")]);
  let sent = 0;
  const send = (/** @type {object} */ edit) => (sent = outbox.send(edit));
  const controls = new Controls(() => {}, send, only);
  const frame = Object.assign(document.createElement("div"), { className: "bl-board" });
  frame.append(controls.element);
  parent.append(frame);
  return (/** @type {Bar} */ data) => {
    if (controls.busy || !outbox.covers(data.heard, sent)) return;
    controls.take(data.manifest);
  };
}

/** @param {{parentElement: HTMLElement, data: Bar}} component */
export default function mount({ parentElement, data }) {
  if (!mounted.has(parentElement)) mounted.set(parentElement, create(parentElement, data));
  mounted.get(parentElement)?.then((show) => show(data));
}
