// Asks the server now and then whether the class has moved on, and if it has, has the page drawn again.

/** @typedef {{outbox: string, route: string, stamp: {stage: string, activity: string}, due: boolean, every: number}} Watch */

const [PAUSE, LONGEST_ANSWER] = [1500, 20_000]; // milliseconds
const MOST_PUT_OFF = 4;

// The page says that it is running only once the server has answered, which is too late to tell.
let touched = -Infinity;
for (const name of ["pointerdown", "keydown"]) document.addEventListener(name, () => (touched = performance.now()), true);

/** @type {WeakMap<Node, {data: Watch, drawn: number}>} What each mounted watcher was last given, and when. */
const latest = new WeakMap();

/** @param {string} path */
const address = (path) => new URL(`.${path}`, location.href).href;

/** Whether the class has moved on from what a watcher was last given. @param {Node} parent */
async function hasMoved(parent) {
  const shown = latest.get(parent);
  if (!shown || !parent.isConnected) return false;
  const { data, drawn } = shown;
  const now = await (await fetch(address(data.route), { signal: AbortSignal.timeout(LONGEST_ANSWER) })).json();
  if (latest.get(parent) !== shown) return false; // the page was drawn meanwhile, and may be newer than this answer
  // Drawing the page again would close a dialog, which others' guesses and scores are not worth.
  const rested = data.every > 0 && performance.now() - drawn > data.every && !document.querySelector('[data-testid="stDialog"]');
  return data.due || now.stage !== data.stamp.stage || (rested && now.activity !== data.stamp.activity);
}

/** Polls for as long as the watcher is on the page, also while the server is away. @param {Node} parent @param {string} outboxPath */
async function watch(parent, outboxPath) {
  const { outbox } = await import(address(outboxPath));
  let putOff = 0;
  while (parent.isConnected) {
    await new Promise((resume) => setTimeout(resume, PAUSE));
    const moved = await hasMoved(parent).catch(() => false);
    // A request that overtook the user's own, as for another page, would take its place.
    const busy = performance.now() - touched < PAUSE || !document.querySelector('[data-test-script-state="notRunning"]');
    putOff = moved && busy ? putOff + 1 : 0;
    if (moved && !outbox.waiting && (putOff === 0 || putOff > MOST_PUT_OFF)) outbox.send({ follow: true });
  }
}

/**
 * Streamlit calls this again on every change of data, with no clean-up in between, so only the first call starts the watch.
 * @param {{parentElement: Node, data: Watch}} component
 */
export default function mount({ parentElement, data }) {
  if (!latest.has(parentElement)) watch(parentElement, data.outbox);
  latest.set(parentElement, { data, drawn: performance.now() });
}
