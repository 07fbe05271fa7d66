// The board's slider and costs by themselves, for a page that has no cards.

/** @typedef {{files: string, manifest: any, picked: number | null, heard: Record<string, number>}} Bar */

/** @type {WeakMap<HTMLElement, Promise<(data: Bar) => void>>} */
const mounted = new WeakMap();

/** @param {HTMLElement} parent @param {string} files */
async function create(parent, files) {
  const load = (/** @type {string} */ name) => import(new URL(`.${files}/${name}.js`, location.href).href);
  const [{ Controls }, { outbox }] = await Promise.all([load("controls"), load("outbox")]);
  let sent = 0;
  const send = (/** @type {object} */ edit) => (sent = outbox.send(edit));
  const controls = new Controls(() => {}, send, true);
  const frame = Object.assign(document.createElement("div"), { className: "bl-board" });
  frame.append(controls.element);
  parent.append(frame);
  return (/** @type {Bar} */ data) => {
    if (controls.busy || !outbox.covers(data.heard, sent)) return;
    controls.take(data.manifest);
    if (data.picked !== null) controls.show(data.picked);
  };
}

/** @param {{parentElement: HTMLElement, data: Bar}} component */
export default function mount({ parentElement, data }) {
  if (!mounted.has(parentElement)) mounted.set(parentElement, create(parentElement, data.files));
  mounted.get(parentElement)?.then((show) => show(data));
}
