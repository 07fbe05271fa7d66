// Injected before a page loads. Notes when the user last acted and when each kind of panel was last repainted.

const times = (window.stopwatch = { input: 0, regions: {}, any: 0, steps: [], trials: true });

// While a benchmark feels for a knob's value, the server must not hear of it and fit it early.
const realFetch = fetch;
window.fetch = (url, ...rest) => (!times.trials && /\/trial\?/.test(url) ? Promise.reject(new Error()) : realFetch(url, ...rest));

/** Calls back when the coming frame has been painted. */
const afterFrame = (then) => requestAnimationFrame(() => afterTask(then));

// Ahead of any timer that the page has set, whose work belongs to a later frame.
const afterTask = (then) => scheduler.postTask(() => then(performance.now()), { priority: "user-blocking" });

for (const type of ["pointermove", "pointerup"]) addEventListener(type, (event) => (times.input = event.timeStamp), true);

// Frame callbacks run in the order of their requests, so these two enclose the board's own.
let step;
const onBoard = (event) => event.target.matches(".bl-controls [type=range]");
addEventListener(
  "input",
  (event) => {
    if (!onBoard(event)) return;
    const own = (step = { input: times.input, heard: performance.now(), script: -performance.now() });
    requestAnimationFrame(() => (own.script -= performance.now()));
  },
  true,
);
addEventListener("input", (event) => {
  if (!onBoard(event)) return;
  const own = step;
  own.script += performance.now();
  requestAnimationFrame(() => {
    own.script += performance.now();
    afterTask((now) => times.steps.push({ wait: now - own.input, frame: now - own.heard, script: own.script }));
  });
});

/** The position of the model whose regions this change completes, or -1. */
function modelOf({ target, attributeName, oldValue }) {
  const card = attributeName === "aria-busy" && target.matches(".bl-card") && target;
  if (card) return oldValue !== "false" && card.ariaBusy === "false" ? [...card.parentNode.children].indexOf(card) : -1;
  const chart = target.closest?.(".contourlayer")?.closest('[class*="st-key-regions-"]');
  return chart ? Number(chart.className.match(/st-key-regions-(\d+)/)[1]) : -1;
}

new MutationObserver((changes) => {
  const models = new Set(changes.map(modelOf).filter((model) => model >= 0));
  if (!models.size && !changes.some(({ target }) => target.closest?.(".scatterlayer"))) return;
  afterFrame((now) => {
    times.any = now;
    for (const model of models) times.regions[model] ??= now;
  });
}).observe(document, { subtree: true, childList: true, attributeFilter: ["aria-busy", "d"], attributeOldValue: true });
