// Joins the board to a notebook. Its code and its data all come from the kernel, so it needs no network.

const THEME = `
  :host { all: initial; display: block; }
  .bl-board {
    --st-text-color: var(--jp-ui-font-color1, var(--vscode-foreground, #1d2330));
    --st-background-color: var(--jp-layout-color0, var(--vscode-editor-background, #fff));
  }
  .bl-controls, .bl-selection.bl-selected { position: static; }`;
const PLOTLY = Symbol.for("boundarylab plotly");
const page = /** @type {any} */ (globalThis);

/** @param {BlobPart} source */
const address = (source) => URL.createObjectURL(new Blob([source], { type: "text/javascript" }));

/**
 * A module at such an address has no folder, so each of its imports is given an address too.
 * @param {Record<string, string>} files @param {string} name @param {Map<string, string>} made @returns {string}
 */
function linked(files, name, made) {
  if (!made.has(name)) made.set(name, address(files[name].replace(/from "\.\/([\w.]+)"/g, (_, other) => `from "${linked(files, other, made)}"`)));
  return /** @type {string} */ (made.get(name));
}

/** Any Plotly that the notebook has loaded stays as it is. @param {Uint8Array} source */
async function ownPlotly(source) {
  const wrapped = `const module = { exports: {} }, theirs = window.Plotly;\n${new TextDecoder().decode(source)}
    ;if (theirs) window.Plotly = theirs; else delete window.Plotly;\nexport default module.exports;`;
  return (await import(address(wrapped))).default;
}

/** Plotly writes its rules into the page, from where none reach a shadow root. */
function plotlyStyles() {
  const sheet = /** @type {HTMLStyleElement | null} */ (document.getElementById("plotly.js-style-global"))?.sheet;
  return Object.assign(document.createElement("style"), { textContent: [...(sheet?.cssRules ?? [])].map((rule) => rule.cssText).join("") });
}

/** @param {{model: any, el: HTMLElement}} view */
function render({ model, el }) {
  const sender = Math.random().toString(36).slice(2);
  /** @type {Map<string, (bytes: Uint8Array<ArrayBuffer>) => void>} */
  const waiting = new Map();
  let [asked, sent] = [0, 0];
  model.on("msg:custom", (/** @type {any} */ { request }, /** @type {DataView<ArrayBuffer>[]} */ [view]) => {
    waiting.get(request)?.(view ? new Uint8Array(view.buffer, view.byteOffset, view.byteLength) : new Uint8Array());
    waiting.delete(request);
  });
  /** @param {object} message @returns {Promise<Uint8Array<ArrayBuffer>>} */
  const ask = (message) =>
    new Promise((answered) => {
      const request = `${sender} ${asked++}`;
      waiting.set(request, answered);
      model.send({ ...message, request });
    });

  const host = el.appendChild(document.createElement("div"));
  host.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the keys that are typed into the board
  const root = host.attachShadow({ mode: "open" });
  root.addEventListener("keydown", (event) => {
    // JupyterLab swallows Enter, so a field would keep what was typed to itself until it lost the focus.
    if (/** @type {KeyboardEvent} */ (event).key !== "Enter" || !(event.target instanceof HTMLInputElement)) return;
    event.target.blur();
    event.target.focus();
  });
  root.textContent = "The board comes when the kernel is free. If the kernel has been restarted, run this cell again.";

  const made = ask({ files: "board" }).then(async (bytes) => {
    const [files, links] = [JSON.parse(new TextDecoder().decode(bytes)), new Map()];
    const [{ Board }, { decodeParts }] = await Promise.all(["board.js", "parts.js"].map((name) => import(linked(files, name, links))));
    /** @type {Promise<any> | undefined} */
    let plotly;
    const board = new Board({
      /** @param {object} edit */
      edit: (edit) => model.send({ sender, edit: { ...edit, number: ++sent } }),
      /** @param {string[]} keys */
      fetchParts: (keys) => ask({ keys }).then((parts) => (parts.length ? decodeParts(new Response(parts)) : undefined)),
      loadPlotly: () =>
        (plotly ??= (page[PLOTLY] ??= ask({ files: "plotly" }).then(ownPlotly)).then((/** @type {any} */ loaded) => {
          root.append(plotlyStyles());
          return loaded;
        })),
    });
    const said = Object.assign(document.createElement("p"), { className: "bl-warning", role: "alert" });
    board.status.after(said);
    const preface = document.createElement("p");
    preface.style.whiteSpace = "pre-line";
    root.replaceChildren(Object.assign(document.createElement("style"), { textContent: files["board.css"] + THEME }), preface, board.element);
    const show = () => {
      const state = model.get("_state");
      preface.textContent = state.preface;
      said.textContent = state.said;
      board.setPage("notebook", state.grouped);
      board.show(state.manifest, (state.heard[sender] ?? 0) >= sent);
    };
    model.on("change:_state", show);
    // A cell that is scrolled out of a long notebook, or whose theme has changed, has other colours when it is next seen.
    new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && show()).observe(host);
    show();
    return board;
  });
  return () => made.then((board) => board.close());
}

export default { render };
