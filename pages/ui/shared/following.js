// Waits for the class to move on, has the page drawn again when it does, and tells the server when the page has arrived.

/** @typedef {{stage: string, activity: string, due: number}} Stamp */
/**
 * @typedef {object} Watch
 * @property {string} outbox
 * @property {string} route
 * @property {Stamp} stamp  The one that the page was drawn for.
 * @property {string | null} reached  The path of the destination that is due, if the page was drawn as that.
 * @property {number} question  That of an unanswered question on the page, or 0.
 * @property {number} tally  That of a revealed question on the page, or 0.
 * @property {string[]} files  The board's scripts, to be fetched before they are needed.
 * @property {number} every  The fewest milliseconds between redrawings for others' activity, or 0 for none.
 */

// All in milliseconds.
const [TICK, PAUSE, LONGEST_ANSWER] = [100, 1500, 15_000];
const PUT_OFF_FOR_LINK = 6000; // the longest that news waits for another page which the user has asked for
const PATIENCE = 8000; // a whole class asks at once, and asking again would only make the server start again

const NARROW = 768; // in pixels; in a narrower window, Streamlit's sidebar covers the page

/** @type {{parent: Node, data: Watch, drawn: number, asked: number, confirmed: boolean}} What was last mounted. */
let shown;
/** @type {Stamp} The latest that is known of the class. */
let known;
/** @type {{query: string, request: AbortController} | undefined} */
let poll;
/** @type {any} */
let outbox;
let touched = -Infinity; // the page says that it is running only once the server has answered, which is too late to tell
let touchedLink = false;
let overtaken = false; // whether a request from another page may have been sent since the last one to follow
let messages = 0; // the outbox's count of them, when that was last looked at
let unconfirmed = 0; // the destination that has been reached, for as long as the server has not heard so
const seen = new Set(); // the questions, tallies and destinations that have been brought into view

const sleep = (/** @type {number} */ milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
const address = (/** @type {string} */ path) => new URL(`.${path}`, location.href).href;
const has = (/** @type {string} */ selector) => Boolean(document.querySelector(selector));
const running = () => !has('[data-test-script-state="notRunning"]');
const resting = () => document.hidden || !shown.parent.isConnected;
const isUnheard = (/** @type {string} */ kind) => outbox.unheard.some((/** @type {object} */ edit) => kind in edit);
const isThere = () => !shown.confirmed && shown.data.reached === location.pathname.split("/").pop();

/** Names what is known, so that the server answers when it no longer holds. */
function query() {
  const { stamp, every } = shown.data;
  const watchesActivity = every > 0 && known.activity === stamp.activity;
  return String(new URLSearchParams({ stage: known.stage, ...(watchesActivity && { activity: known.activity }) }));
}

/** Keeps one request waiting at the server. A hidden tab keeps none, as a browser allows a host only six. */
async function listen() {
  for (;;) {
    if (resting()) {
      await sleep(TICK);
      continue;
    }
    const [asked, request, began] = [query(), new AbortController(), performance.now()];
    const timer = setTimeout(() => request.abort(), LONGEST_ANSWER);
    poll = { query: asked, request };
    try {
      const answer = await (await fetch(address(`${shown.data.route}?${asked}`), { signal: request.signal })).json();
      if (asked === query()) known = answer; // or else the page was drawn meanwhile, and may be newer than the answer
    } catch {
      // The server is away, or the request is no longer wanted.
    }
    clearTimeout(timer);
    while (asked === query() && performance.now() - began < PAUSE) await sleep(TICK);
  }
}

/** Asks for the page to be drawn again, at the destination if one is due. */
function follow() {
  outbox.send({ follow: true }, PATIENCE);
  [shown.asked, overtaken, messages] = [performance.now(), false, outbox.messages];
}

/** Tells the server that the page has arrived, as often as that takes. From then on, the student may go anywhere. */
async function confirm() {
  const number = shown.data.stamp.due;
  shown.confirmed = true;
  if (unconfirmed === number) return;
  unconfirmed = number;
  while (unconfirmed === number && shown.parent.isConnected) {
    const told = fetch(address(`${shown.data.route}?arrived=${number}`), { method: "POST", signal: AbortSignal.timeout(LONGEST_ANSWER) });
    if (await told.then(({ ok }) => ok, () => false)) break;
    await sleep(PAUSE);
  }
  if (unconfirmed === number) unconfirmed = 0;
}

/** Whether the class has moved on from what the page shows. */
function hasMoved() {
  const { stamp, every } = shown.data;
  // Drawing the page again would close a dialog, which others' guesses and scores are not worth.
  const rested = every > 0 && performance.now() - shown.drawn > every && !has('[data-testid="stDialog"]');
  return known.stage !== stamp.stage || (rested && known.activity !== stamp.activity);
}

/** Does what the page's state and the class's call for. */
async function act() {
  for (let calm = performance.now(); ; await sleep(TICK)) {
    const now = performance.now();
    if (!isThere() && outbox.messages !== messages) overtaken = true;
    messages = outbox.messages;
    const { due } = shown.data.stamp;
    const sent = known.due > 0 && known.due !== unconfirmed && !(known.due === due && shown.confirmed);
    if (!hasMoved()) calm = now;
    if (resting() || outbox.greeting || isUnheard("follow") || !has('[data-test-connection-state="CONNECTED"]')) continue;
    if (isThere() && known.due === due) {
      // Requests are answered in order. So once one from this page has been, none from the last page is left.
      if (overtaken) follow();
      else if (!running()) confirm();
    } else if (now - shown.asked > PAUSE && (sent || hasMoved())) {
      // A request that overtook the user's own, as for another page, would take its place.
      const busy = now - touched < PAUSE || running() || outbox.waiting;
      if (sent || !busy || now - calm > (touchedLink ? PUT_OFF_FOR_LINK : PAUSE)) follow();
    }
  }
}

/** @param {Event} event */
function noteTouch({ type, target }) {
  [touched, touchedLink] = [performance.now(), target instanceof Element && Boolean(target.closest("a"))];
  if (!(outbox && isThere())) overtaken = true;
  else if (!overtaken) confirm();
  // The touch may lead elsewhere, and the confirmation may be queueing behind downloads. The outbox keeps the order.
  if (unconfirmed && type !== "pointerup" && !isUnheard("arrived")) outbox.send({ arrived: unconfirmed }, PATIENCE);
}

/** Holds a click on a link until the server has heard of the arrival, or either request could undo the other. @param {Event} event */
async function holdLink(event) {
  const link = event.target instanceof Element && event.target.closest("a");
  if (!(link && event.isTrusted && outbox && isUnheard("arrived"))) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  for (let waited = 0; isUnheard("arrived") && waited < PUT_OFF_FOR_LINK; waited += TICK) await sleep(TICK);
  link.click();
}

document.addEventListener("click", holdLink, true);
for (const name of ["pointerdown", "pointerup", "keydown"]) document.addEventListener(name, noteTouch, true);
document.addEventListener("visibilitychange", () => document.hidden && poll?.request.abort());
addEventListener("online", () => poll?.request.abort());

/** Puts the board's scripts in the browser's cache, so that a whole class does not download them when it is sent. */
async function fetchAhead() {
  // One at a time, and read to the end, so as to leave the other connections free.
  for (const file of shown.data.files) await fetch(address(file), { priority: "low" }).then((got) => got.blob()).catch(() => {});
}

/** Brings a new question, tally, lesson or board before a student who has scrolled away, or is in the sidebar. @param {Watch} data */
function showNews({ question, tally, reached, stamp }) {
  const present = [question && `question ${question}`, reached !== null && `destination ${stamp.due}`, tally && `tally ${tally}`];
  const news = present.filter((each) => each && !seen.has(each));
  if (!news.length) return;
  for (const each of news) seen.add(each);
  const closer = document.querySelector('[data-testid="stSidebar"][data-collapsed="false"] [data-testid="stSidebarCollapseButton"] button');
  if (innerWidth < NARROW && closer instanceof HTMLElement) closer.click();
  if (news[0] === `tally ${tally}`) scrollToTally(tally);
  else document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);
}

/** Waits for a question's tally, which is drawn after the watcher, and scrolls to it. @param {number} number */
async function scrollToTally(number) {
  const drawn = `:is(.st-key-tally-${number}, .st-key-tally-apart-${number}):has([data-testid="stProgress"])`;
  for (let waited = 0; !has(drawn) && waited < PATIENCE; waited += TICK) await sleep(TICK);
  document.querySelector(drawn)?.scrollIntoView({ block: "nearest" });
}

/** Starts both loops. They rest while the watcher is not on the page, as after the student has left the class. */
async function watch() {
  while (!outbox) outbox = await import(address(shown.data.outbox)).then((module) => module.outbox, () => sleep(PAUSE));
  listen();
  act();
  fetchAhead();
}

/**
 * Streamlit calls this again on every change of data, with no clean-up in between, so only the first call starts the watch.
 * @param {{parentElement: Node, data: Watch}} component
 */
export default function mount({ parentElement, data }) {
  const first = !shown;
  shown = { parent: parentElement, data, drawn: performance.now(), asked: -Infinity, confirmed: false };
  known = data.stamp;
  showNews(data);
  if (poll?.query !== query()) poll?.request.abort();
  if (first) watch();
}
