// Holds a click on one of Streamlit's buttons until the server has answered what the user did just before it.
//
// A button acts on what the server knew when it drew the button. A download does not even queue behind the text that
// was typed beside it, and its file is gone once the page has been drawn again.

const TICK = 50; // milliseconds
const PATIENCE = 4000; // milliseconds; not every change makes the script run, so no answer is awaited for longer
const DOWNLOAD = '[data-testid="stDownloadButton"] button, .bl-board a[download]';
const BUTTON = `[data-testid="stButton"] button, ${DOWNLOAD}`;

/** @type {{waiting: boolean} | undefined} */
let outbox;
/** @type {Set<Element>} The widgets whose last change has yet to start a run. */
const unanswered = new Set();
/** @type {HTMLElement | undefined} The button whose held click is being made. */
let released;
/** When the last run started, by the server's clock. A quick one comes and goes without marking anything as stale. */
let run = 0;

const tick = () => new Promise((resume) => setTimeout(resume, TICK));
const running = () => !document.querySelector('[data-test-script-state="notRunning"]');
const pending = () => unanswered.size > 0 || Boolean(outbox?.waiting);
/** Streamlit marks an element as stale from the start of a run until that run has drawn it. @param {Element} button */
const stale = (button) => button.isConnected && Boolean(button.closest('[data-stale="true"]'));

/** Counts a widget as unanswered until the run that its change asked for has started. @param {Element | null} input */
async function awaitAnswer(input) {
  const widget = input?.closest('[data-testid="stElementContainer"]');
  // A form sends its values with its button, and the board's own controls go through the outbox. The step editor's
  // boxes report while they are typed in, so no run follows when one is left.
  if (!widget || input?.closest('[data-testid="stForm"], [data-testid^="stBidiComponent"], .st-key-step-editor') || unanswered.has(widget)) return;
  const before = run;
  let started = false;
  const observer = new MutationObserver((changes) => (started ||= changes.some(({ oldValue }) => oldValue !== "true")));
  observer.observe(widget, { attributeFilter: ["data-stale"], attributeOldValue: true });
  unanswered.add(widget);
  // A dialog's request waits for the page's run to end, so only idle time counts.
  for (let idle = 0; !started && run === before && widget.isConnected && idle < PATIENCE; idle += running() ? 0 : TICK) await tick();
  observer.disconnect();
  unanswered.delete(widget);
}

/** A button, or the one that a run has drawn in its place. @param {HTMLElement} button */
function redrawn(button) {
  if (button.isConnected) return button;
  const all = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(BUTTON));
  const alike = [...all].filter((other) => other.textContent === button.textContent && other.offsetParent);
  return alike.length === 1 ? alike[0] : button;
}

/** Clicks a button once it is up to date. Only a download waits however long that takes. @param {HTMLElement} button */
async function clickWhenFresh(button) {
  const deadline = button.matches(DOWNLOAD) ? Infinity : performance.now() + PATIENCE;
  button.ariaBusy = "true";
  // A run's end can show a moment before its last elements do, so the page must be calm twice in a row.
  for (let calm = 0; calm < 2 && performance.now() < deadline; calm = pending() || stale(redrawn(button)) ? 0 : calm + 1) await tick();
  button.ariaBusy = null;
  released = redrawn(button);
  released.click();
  released = undefined;
}

/** Streamlit disables a download button while its file is made. That drops the focus, and a dialog then hears no key. @param {HTMLElement} button */
function keepFocus(button) {
  new MutationObserver((_, observer) => {
    if (button.matches(":disabled")) return;
    observer.disconnect();
    // It has fallen to the body, or a dialog that has just opened has taken it back.
    if (document.activeElement?.contains(button)) button.focus({ preventScroll: true });
  }).observe(button, { attributeFilter: ["disabled"] });
}

document.addEventListener("change", (event) => {
  const input = /** @type {Element} */ (event.target);
  if (!input.matches('[role="combobox"]')) awaitAnswer(input); // what is typed into a drop-down only searches it
}, true);

document.addEventListener("click", (event) => {
  const target = /** @type {Element} */ (event.target);
  // Drop-downs and rows of tabs fire no change event.
  if (target.closest?.('[role="option"]:not([aria-selected="true"])')) awaitAnswer(document.activeElement);
  if (target.closest?.('button[role="radio"][aria-checked="false"]')) awaitAnswer(target);
  const button = target.closest?.(BUTTON);
  if (!(button instanceof HTMLElement)) return;
  const download = button.matches(DOWNLOAD);
  if (button !== released && (button.ariaBusy || pending() || (download && stale(button)))) {
    event.stopImmediatePropagation();
    if (!button.ariaBusy) clickWhenFresh(button);
  } else if (download && button instanceof HTMLButtonElement) keepFocus(button);
}, true);

/** Streamlit calls this again for each run, as its data is new. @param {{data: {outbox: string, run: number}}} component */
export default function mount({ data }) {
  run = Math.max(run, data.run);
  import(new URL(`.${data.outbox}`, location.href).href).then((module) => (outbox = module.outbox));
}
