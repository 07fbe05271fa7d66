// Counts the controls and the words that lie in the window, in the sidebar and the header too.
() => {
  const CONTROLS = "button, a[href], input, select, textarea, summary, [role=button], [role=slider], [role=tab]";

  /** Whether the middle of a box is in the window, and is neither hidden nor scrolled out of its element's panels. */
  function shows(element, box) {
    if (box.width < 2 || box.height < 2) return false;
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    const holds = ({ left, right, top, bottom }) => left <= x && x <= right && top <= y && y <= bottom;
    for (let panel = element; panel && panel !== document.body; panel = panel.parentElement) {
      const style = getComputedStyle(panel);
      if (style.overflow !== "visible" && !holds(panel.getBoundingClientRect())) return false;
      if (style.position === "fixed") break;
    }
    return holds(new DOMRect(0, 0, innerWidth, innerHeight));
  }

  // A box with its arrow or its steppers is one control, and a hidden input is seen as its label or its track.
  const WHOLE = "label, [data-testid=stSelectbox] [role=group], [data-testid=stNumberInputContainer], [data-orientation]";
  const controls = new Set(
    [...document.querySelectorAll(CONTROLS)]
      .map((control) => (control.matches("[aria-label^=Help]") ? control : (control.closest(WHOLE) ?? control)))
      .filter((control) => shows(control, control.getBoundingClientRect())),
  );

  const WORD = /\S*[\p{L}\p{N}]\S*/gu;
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const range = new Range();
  let words = 0;
  while (texts.nextNode()) {
    const node = texts.currentNode;
    if (getComputedStyle(node.parentElement).fontFamily.includes("Material Symbols")) continue;
    for (const word of node.data.matchAll(WORD)) {
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      words += shows(node.parentElement, range.getBoundingClientRect());
    }
  }
  for (const box of document.querySelectorAll("select, textarea, input:not([type=checkbox], [type=radio], [type=range])")) {
    const text = box.selectedOptions?.[0]?.text ?? (box.value || box.placeholder);
    if (shows(box, box.getBoundingClientRect())) words += text?.match(WORD)?.length ?? 0;
  }
  return { controls: controls.size, words };
}
