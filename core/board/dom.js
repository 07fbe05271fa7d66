// Small helpers for elements and canvases.

/**
 * A new element. Strings among the children become text nodes, so users' text never turns into markup.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string | boolean>} attributes  One that is false is left out.
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children);
  return element;
}

/**
 * Sets text without disturbing the layout when it is unchanged.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setText(element, text) {
  const node = element.firstChild;
  if (!(node instanceof Text) || node.nextSibling) element.textContent = text;
  else if (node.data !== text) node.data = text;
}

/**
 * Makes these the children. A child that is moved is laid out afresh, so if one is out of place, only that one moves.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} children
 */
export function setChildren(parent, children) {
  const present = parent.children;
  children.forEach((child, i) => {
    if (present[i + 1] === child) present[i].remove();
    if (present[i] !== child) parent.insertBefore(child, present[i] ?? null);
  });
  while (present.length > children.length) present[children.length].remove();
}

/** Resolves after the coming frame. */
export const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

/** Knows which of the elements that it observes are scrolled out of view. */
export class ViewWatcher extends IntersectionObserver {
  /** @param {() => void} [onChange] */
  constructor(onChange) {
    /** @type {WeakSet<Element>} */
    const unseen = new WeakSet();
    super((entries) => {
      for (const { target, isIntersecting } of entries) {
        if (isIntersecting) unseen.delete(target);
        else unseen.add(target);
      }
      onChange?.();
    });
    this.unseen = unseen;
  }

  /** @param {Element} element */
  sees(element) {
    return !this.unseen.has(element);
  }
}

/**
 * A cleared canvas that is as sharp as the screen, to be drawn on in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {{width: number, height: number}} size
 */
export function pen(canvas, { width, height }) {
  const ratio = window.devicePixelRatio || 1;
  const [across, down] = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}

/**
 * A short stroke in a model's colour and dash.
 * @param {import("./types.js").CardEntry} entry
 */
export function swatch({ line }) {
  const style = { solid: "solid", dash: "dashed" }[line.dash] ?? "dotted";
  return el("span", { class: "bl-swatch", style: `border-top: 3px ${style} ${line.color}` });
}
