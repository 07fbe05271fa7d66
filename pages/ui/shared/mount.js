// Joins the board to Streamlit. This is called again on every change of data or theme, so the board is kept.

/** @typedef {{show: Promise<any>, sent: number, latest: any, gone: AbortController}} Link */

const TRIAL_PATIENCE = 500; // milliseconds that a dragged knob's last value may hold up its next

/** @type {WeakMap<HTMLElement, Link>} */
const mounted = new WeakMap();
/** @type {Promise<any> | undefined} */
let plotly;

/** The app may be served under a path of its own, so addresses are relative to the page. @param {string} path */
const address = (path) => new URL(`.${path}`, location.href).href;

/** @param {string} source */
function loadPlotly(source) {
  return (plotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: source });
    script.onerror = (error) => {
      plotly = undefined; // the next chart asks again
      reject(error);
    };
    script.onload = () => resolve(/** @type {any} */ (window).Plotly);
    document.head.append(script);
  }));
}

/** All at once, or the browser would discover them one level of imports at a time. @param {any} data */
function loadModules({ files, modules }) {
  for (const name of modules) {
    document.head.append(Object.assign(document.createElement("link"), { rel: "modulepreload", href: address(`${files}/${name}`) }));
  }
  return Promise.all(["board", "parts", "outbox", "runs"].map((name) => import(address(`${files}/${name}.js`))));
}

/** @param {HTMLElement} parent @param {Link} link */
async function create(parent, link) {
  const files = address(link.latest.data.files);
  const [{ Board }, { fetchParts, fetchTrial }, { outbox }, { Runs }] = await loadModules(link.latest.data);
  const board = new Board({
    loadPlotly: () => loadPlotly(`${files}/plotly.min.js`),
    /** @param {object} edit */
    edit: (edit) => (link.sent = outbox.send(edit)),
    /** @param {string[]} keys @param {AbortSignal} signal */
    fetchParts: (keys, signal) => fetchParts(address(link.latest.data.parts), keys, signal),
  });
  const runs = new Runs(board.host);
  board.ranking.element.after(runs.element);
  parent.append(board.element);
  followKnobs(board, link, fetchTrial);
  link.gone.signal.addEventListener("abort", () => board.close());
  return (/** @type {any} */ data) => {
    board.setPage(data.page, data.grouped, data.without);
    board.show(data.manifest, outbox.covers(data.heard, link.sent), data.paint);
    runs.element.hidden = !data.runs;
    runs.link.href = address(`${data.parts}/runs.csv`);
    runs.want(data.manifest.runs);
  };
}

/**
 * Until a knob is let go, this shows the board for the value under the hand.
 * @param {any} board @param {Link} link @param {(address: string, query: URLSearchParams) => Promise<any>} fetchTrial
 */
function followKnobs(board, link, fetchTrial) {
  /** @type {URLSearchParams | undefined} */
  let wanted;
  let trying = Promise.resolve();

  async function tryLatest() {
    const [query, { data }] = [wanted, link.latest];
    if (!query) return;
    wanted = undefined;
    const trial = await fetchTrial(address(data.parts), query);
    if (!trial || data !== link.latest.data) return;
    const shown = board.show(trial.manifest, false, data.paint, trial.parts);
    await Promise.race([shown, new Promise((done) => setTimeout(done, TRIAL_PATIENCE))]);
  }

  document.addEventListener("bl-knob", (event) => {
    wanted = new URLSearchParams(/** @type {CustomEvent} */ (event).detail);
    trying = trying.then(tryLatest);
  }, { signal: link.gone.signal });
}

/** @param {{parentElement: HTMLElement, data: any}} component */
export default function mount(component) {
  const { parentElement, data } = component;
  let link = mounted.get(parentElement);
  if (!link) {
    link = { sent: 0, latest: component, show: Promise.resolve(), gone: new AbortController() };
    link.show = create(parentElement, link);
    mounted.set(parentElement, link);
  }
  link.latest = component;
  const { gone } = link;
  link.show.then((show) => gone.signal.aborted || show(data));
  return () => parentElement.isConnected || gone.abort(); // Streamlit also cleans up after a mount that the next overtook
}
