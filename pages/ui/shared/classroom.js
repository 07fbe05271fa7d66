// Asks the server now and then whether the class has moved on, and if it has, has the page drawn again.

/** @typedef {{outbox: string, route: string, stamp: {stage: string, activity: string}, due: boolean, every: number}} Watch */

const PAUSE = 1500; // milliseconds
const MOST_PUT_OFF = 4;

// The page says that it is running only once the server has answered, which is too late to tell.
let touched = -Infinity;
for (const name of ["pointerdown", "keydown"]) document.addEventListener(name, () => (touched = performance.now()), true);

/** @param {{data: Watch}} component */
export default function mount({ data }) {
  const [drawn, stopped] = [performance.now(), new AbortController()];
  const address = (/** @type {string} */ path) => new URL(`.${path}`, location.href).href;

  let putOff = 0;

  async function look() {
    const { outbox } = await import(address(data.outbox));
    const now = await (await fetch(address(data.route), { signal: stopped.signal })).json();
    // Drawing the page again would close a dialog, which others' guesses and scores are not worth.
    const rested = data.every && performance.now() - drawn > data.every && !document.querySelector('[data-testid="stDialog"]');
    const moved = data.due || now.stage !== data.stamp.stage || (rested && now.activity !== data.stamp.activity);
    // A request that overtook the user's own, as for another page, would take its place.
    const busy = performance.now() - touched < PAUSE || !document.querySelector('[data-test-script-state="notRunning"]');
    putOff = moved && busy ? putOff + 1 : 0;
    if (moved && !outbox.waiting && (putOff === 0 || putOff > MOST_PUT_OFF)) outbox.send({ follow: true });
  }

  const timer = setInterval(() => look().catch(() => {}), PAUSE); // while the server is away, it keeps asking
  return () => {
    clearInterval(timer);
    stopped.abort();
  };
}
