// The Undo and Redo buttons, the keys, the address bar, and the secret by which the server knows this tab again.

/**
 * @typedef {{outbox: string, heard: Record<string, number>, secret: string, query: string, undo: string, redo: string,
 *   refusals: number, missing: boolean, forget: boolean, record: {name: string, text: string}, place: unknown, unlinked: object}} Status
 */

const [SECRET, QUERY, SECRETS] = ["boundarylab-secret", "boundarylab-query", "boundarylab-secrets"];
const UNLINKED = "boundarylab-unlinked"; // what the user typed or chose that no link holds, for a server that has lost it
const RECORD = "boundarylab-record"; // of opened tests and used rows, after the name of the ledger that it came from
const MOST_SECRETS = 30;
const BAR = '<span role="status"></span><button type="button" aria-label="Undo">↶ <b>Undo</b></button><button type="button" aria-label="Redo">↷ <b>Redo</b></button>';

/** Where a browser allows no storage, a tab is known until it is reloaded. @param {"sessionStorage" | "localStorage"} name */
function storage(name) {
  try {
    return window[name];
  } catch {
    return /** @type {Storage} */ ({});
  }
}

const [tab, browser] = [storage("sessionStorage"), storage("localStorage")];
const allSecrets = () => String(browser[SECRETS] ?? "").split(" ").filter(Boolean);

let [greeted, forgetting, typing, place] = ["", 0, false, ""];
/** @type {((way: "undo" | "redo") => void) | undefined} */
let step;
let offered = { to: "", number: 0 }; // the ledger that the kept record was last sent to, and that edit's number

let [refusals, mended] = [0, -1]; // how many refusals there have been, and how many when the user last typed a value

/** Hides a refusal once another value has been typed. If that is the value in force, the server never hears of it. */
function stopTyping() {
  if (typing) mended = refusals;
  typing = false;
  document.body.classList.toggle("bl-mended", mended === refusals);
}

// While something is being typed, the keys are the field's own.
document.addEventListener("input", ({ target }) => (typing = /** @type {Element} */ (target).matches("textarea, input:not([type=range], [type=checkbox], [type=radio])")), true);
for (const name of ["change", "focusout", "pointerdown"]) document.addEventListener(name, stopTyping, true);
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !(event.target instanceof HTMLTextAreaElement)) stopTyping();
  const key = event.key?.toLowerCase();
  if (typing || !(event.ctrlKey || event.metaKey) || event.altKey || !(key === "z" || (key === "y" && event.ctrlKey))) return;
  event.preventDefault();
  step?.(key === "y" || event.shiftKey ? "redo" : "undo");
}, true);

/** @param {any} outbox @param {Status} data */
function recognise(outbox, data) {
  const stranger = tab[SECRET] ? tab[SECRET] !== data.secret : data.missing;
  if (stranger && greeted !== data.secret && !(outbox.sender in data.heard)) {
    const link = new URLSearchParams(location.search).get("e") ?? "";
    const unlinked = JSON.parse(tab[UNLINKED] ?? "null");
    greeted = data.secret;
    outbox.greeting = { secret: tab[SECRET] ?? "", others: allSecrets(), link, unlinked, followed: location.search !== tab[QUERY] };
    outbox.flush();
  }
  outbox.hear(data.heard);
  if (outbox.greeting) return;
  tab[UNLINKED] = JSON.stringify(data.unlinked);
  [outbox.secret, tab[SECRET], tab[QUERY]] = [data.secret, data.secret, data.query];
  browser[SECRETS] = [...allSecrets().filter((secret) => secret !== data.secret), data.secret].slice(-MOST_SECRETS).join(" ");
  // st.query_params would add a step to the browser's history for every move of a knob.
  history.replaceState(history.state, "", location.pathname + data.query);
  keepRecord(outbox, data);
}

/**
 * Keeps a copy of the record of opened tests. A server that has lost its own, as by a restart, is given the copy first.
 * @param {any} outbox @param {Status} data
 */
function keepRecord(outbox, { record, heard }) {
  const [name, text] = String(browser[RECORD] ?? "").split("\n");
  if (text && name !== record.name) {
    if (offered.to !== record.name) offered = { to: record.name, number: outbox.send({ record: text }) };
    if (!outbox.covers(heard, offered.number)) return;
  }
  browser[RECORD] = `${record.name}\n${record.text}`;
}

/** Has the server forget this browser's other tabs too, and then starts afresh. @param {any} outbox @param {Status} data */
function forget(outbox, data) {
  forgetting ||= outbox.send({ forget: allSecrets() });
  if (!outbox.covers(data.heard, forgetting)) return;
  for (const name of [SECRET, QUERY, UNLINKED]) delete tab[name];
  for (const name of [SECRETS, RECORD]) delete browser[name];
  location.replace(location.pathname);
}

/** On a phone the sidebar covers half the page, so it makes way once a page, a dataset or a lesson is chosen. @param {Status} data */
function uncover(data) {
  const moved = place && place !== JSON.stringify(data.place);
  place = JSON.stringify(data.place);
  const close = document.querySelector('[data-testid="stSidebar"][data-collapsed="false"] [data-testid="stSidebarCollapseButton"] button');
  if (moved && innerWidth < 768 && close instanceof HTMLElement) close.click();
}

/** @param {{parentElement: HTMLElement, data: Status}} component */
export default function mount({ parentElement, data }) {
  if (!parentElement.querySelector(".bl-history")) {
    parentElement.insertAdjacentHTML("beforeend", `<div class="bl-history" aria-busy="true">${BAR}</div>`);
  }
  uncover(data);
  refusals = data.refusals;
  document.body.classList.toggle("bl-mended", mended === refusals);
  const bar = /** @type {HTMLElement} */ (parentElement.querySelector(".bl-history"));
  const [note, ...buttons] = /** @type {HTMLButtonElement[]} */ ([...bar.children]);
  import(new URL(`.${data.outbox}`, location.href).href).then(({ outbox }) => {
    // An edit that is still on its way can be undone too.
    const open = (/** @type {"undo" | "redo"} */ way) => Boolean(data[way]) || outbox.waiting;
    step = (way) => open(way) && outbox.send({ [way]: true });
    outbox.onChange = () => {
      bar.ariaBusy = String(outbox.waiting);
      bar.classList.toggle("bl-late", outbox.late);
      note.textContent = outbox.late ? "Waiting for the server. Your changes are kept." : data.undo && `Last: ${data.undo}`;
      /** @type {const} */ (["undo", "redo"]).forEach((way, i) => {
        const keys = way === "undo" ? "Ctrl+Z" : "Ctrl+Shift+Z";
        buttons[i].title = data[way] ? `${buttons[i].ariaLabel}: ${data[way]} (${keys})` : `Nothing to ${way}`;
        buttons[i].ariaDisabled = String(!data[way]);
        buttons[i].onclick = () => step?.(way);
      });
    };
    recognise(outbox, data);
    outbox.onChange();
    if (data.forget) forget(outbox, data);
  });
}
