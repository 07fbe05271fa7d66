// Explains a term where it stands, when it is pointed at, focused or tapped.

import { el, setText } from "./dom.js";

const MARGIN = 8; // pixels between an explanation and the window's edge

/**
 * Gives an element an explanation, or takes it away if the meaning is empty.
 * @template {HTMLElement} E @param {E} element @param {string} meaning
 */
export function explain(element, meaning) {
  for (const name of ["data-meaning", "aria-description"]) {
    if (meaning) element.setAttribute(name, meaning);
    else element.removeAttribute(name);
  }
  return element;
}

/** A word that is underlined, and explains itself. @param {string} text @param {string} meaning */
export function term(text, meaning = "") {
  return explain(el("span", { class: "bl-term", tabindex: "0" }, text), meaning);
}

/**
 * The pieces of a text, in which the first use of each term explains itself.
 * @param {string} text @param {Record<string, string>} terms  As `TERMS` in core/terms.py.
 */
export function withTerms(text, terms) {
  /** @type {(string | HTMLElement)[]} */
  const pieces = [text];
  for (const [name, meaning] of Object.entries(terms)) {
    const escaped = name.replace(/[^\w\s]/g, "\\$&");
    const pattern = new RegExp(`(?<![\\w'])(${escaped}s?)(?!\\w)(.*)`, name === name.toUpperCase() ? "s" : "si");
    const at = pieces.findIndex((piece) => typeof piece === "string" && pattern.test(piece));
    if (at < 0) continue;
    const [before, word, after] = String(pieces[at]).split(pattern);
    pieces.splice(at, 1, before, term(word, meaning), after);
  }
  return pieces;
}

/** Lets the Tab key stop at a term once, however many cards repeat it. @param {HTMLElement} root */
function stopOnceAtEachTerm(root) {
  const met = new Set();
  for (const each of /** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll(".bl-term[data-meaning]"))) {
    if (!each.checkVisibility({ visibilityProperty: true })) continue;
    each.tabIndex = met.has(each.dataset.meaning) ? -1 : 0;
    met.add(each.dataset.meaning);
  }
}

/** Shows the explanations of all that lies within an element. @param {HTMLElement} root */
export function showMeanings(root) {
  const tip = root.appendChild(el("div", { class: "bl-meaning", role: "tooltip", popover: "manual" }));
  /** @type {AbortController | undefined} Ends the listeners that wait to hide the explanation on show. */
  let showing;

  function hide() {
    showing?.abort();
    if (tip.matches(":popover-open")) tip.hidePopover();
    setText(tip, "");
  }

  /** @param {Event} event */
  function follow({ target, type }) {
    if (!(target instanceof Element)) return;
    const source = /** @type {HTMLElement | null} */ (target.closest("[data-meaning]"));
    hide();
    // Whoever clicks a control wants to see what it does. A list stands for a chart's title, and is a term too.
    const used = type !== "pointerover" && !target.matches(".bl-term, select, :focus-visible");
    if (!source || used) return;
    setText(tip, source.dataset.meaning ?? "");
    tip.showPopover();
    place(tip, source.getBoundingClientRect());
    showing = new AbortController();
    const whileShown = { capture: true, passive: true, signal: showing.signal };
    addEventListener("scroll", () => place(tip, source.getBoundingClientRect()), whileShown);
    addEventListener("keydown", hide, whileShown);
    addEventListener("pointerdown", hide, whileShown);
  }

  for (const type of ["pointerover", "focusin", "click"]) root.addEventListener(type, follow);
  root.addEventListener("keydown", ({ key }) => key === "Tab" && stopOnceAtEachTerm(root));
  root.addEventListener("focusout", hide);
  root.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || hide());
}

/** Puts an explanation above its term, or below if there is no room. @param {HTMLElement} tip @param {DOMRect} box */
function place(tip, box) {
  const { offsetWidth: width, offsetHeight: height } = tip;
  const left = Math.max(MARGIN, Math.min(box.left, document.documentElement.clientWidth - width - MARGIN));
  const top = box.top - height < MARGIN ? box.bottom : box.top - height;
  tip.style.translate = `${left}px ${top}px`;
}
