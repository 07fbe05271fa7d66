// Marching squares over a square grid of codes, skipping the blocks that a boundary cannot cross.

const BLOCK = 8;

/**
 * The least and greatest code in each block, borders included.
 * @param {Uint16Array} codes
 * @param {number} size
 */
export function blockRanges(codes, size) {
  const across = Math.ceil((size - 1) / BLOCK);
  const [least, most] = [new Uint16Array(across ** 2), new Uint16Array(across ** 2)];
  for (let block = 0; block < least.length; block++) {
    const [left, bottom] = [(block % across) * BLOCK, Math.floor(block / across) * BLOCK];
    let [low, high] = [65535, 0];
    for (let row = bottom; row <= Math.min(bottom + BLOCK, size - 1); row++) {
      for (let at = row * size + left, end = at + Math.min(BLOCK, size - 1 - left); at <= end; at++) {
        if (codes[at] < low) low = codes[at];
        if (codes[at] > high) high = codes[at];
      }
    }
    least[block] = low;
    most[block] = high;
  }
  return { across, least, most };
}

/**
 * Adds to the context's path the lines between pixels that are on different sides.
 * @param {CanvasRenderingContext2D} context
 * @param {{width: number, height: number}} box
 * @param {Uint16Array} codes
 * @param {ReturnType<typeof blockRanges>} blocks
 * @param {(code: number) => number} side  Never falls as the code rises.
 * @param {(from: number, to: number) => number} crossing  How far from one code to the next the boundary lies.
 */
export function traceBoundary(context, box, codes, { across, least, most }, side, crossing) {
  const size = Math.sqrt(codes.length);
  const [scaleX, scaleY] = [box.width / (size - 1), box.height / (size - 1)];
  const found = new Float64Array(8);
  let count = 0;

  /** @param {number} from @param {number} to @param {number} x @param {number} y @param {number} up */
  function edge(from, to, x, y, up) {
    if (side(from) === side(to)) return;
    const along = crossing(from, to);
    found[count++] = (x + along * (1 - up)) * scaleX;
    found[count++] = box.height - (y + along * up) * scaleY;
  }

  for (let block = 0; block < least.length; block++) {
    if (side(least[block]) === side(most[block])) continue;
    const [left, bottom] = [(block % across) * BLOCK, Math.floor(block / across) * BLOCK];
    for (let y = bottom; y < Math.min(bottom + BLOCK, size - 1); y++) {
      for (let x = left; x < Math.min(left + BLOCK, size - 1); x++) {
        const at = y * size + x;
        count = 0;
        edge(codes[at], codes[at + 1], x, y, 0);
        edge(codes[at + 1], codes[at + size + 1], x + 1, y, 1);
        edge(codes[at + size], codes[at + size + 1], x, y + 1, 0);
        edge(codes[at], codes[at + size], x, y, 1);
        for (let k = 0; k < count; k += 4) {
          const next = (k + 2) % count;
          context.moveTo(found[k], found[k + 1]);
          context.lineTo(found[next], found[next + 1]);
        }
      }
    }
  }
}
