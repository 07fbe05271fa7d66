// The stripes that mark review, wherever it is drawn. They tell it from the classes without the help of colour.

export const HATCH = "#8a93a3"; // as --hatch in board.css
export const STRIPES_APART = 7; // pixels

/**
 * Hatches a rectangle.
 * @param {CanvasRenderingContext2D} context @param {number} left @param {number} top @param {number} width @param {number} height
 */
export function hatch(context, left, top, width, height) {
  context.save();
  context.beginPath();
  context.rect(left, top, width, height);
  context.clip();
  context.beginPath();
  for (let x = left - (left % STRIPES_APART); x < left + width + height; x += STRIPES_APART) {
    context.moveTo(x, top);
    context.lineTo(x - height, top + height);
  }
  Object.assign(context, { strokeStyle: HATCH, globalAlpha: 0.7, lineWidth: 1 }).stroke();
  context.restore();
}
