// Marching squares over a square grid of codes, skipping the blocks that a boundary cannot cross.

const BLOCK = 8;
/** How far, in CSS pixels, a line may stray for the sake of fewer corners. Stroking costs by the corner. */
const SLACK = 0.2;
/** A cell's walls are its bottom, right, top and left. These lead through each to the next cell. */
const [EAST, NORTH] = [[0, 1, 0, -1], [-1, 0, 1, 0]];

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
 * @param {Uint8Array} sides  For each code. It never falls as the code rises.
 * @param {(from: number, to: number) => number} crossing  How far from one code to the next the boundary lies.
 */
export function traceBoundary(context, box, codes, { across, least, most }, sides, crossing) {
  const size = Math.sqrt(codes.length);
  const [scaleX, scaleY] = [box.width / (size - 1), box.height / (size - 1)];
  const [starts, ends] = [[0, 1, size, 0], [1, size + 1, size + 1, size]];
  /** For each cell, a bit for each wall that a line has passed. */
  const passed = new Uint8Array(codes.length);
  /** @param {number} at @param {number} wall */
  const crossed = (at, wall) => sides[codes[at + starts[wall]]] !== sides[codes[at + ends[wall]]];

  /** From a wall of a cell, to the edge of the grid or to a line that is drawn. @param {number} x @param {number} y @param {number} wall */
  function follow(x, y, wall) {
    /** @type {number[]} */
    const line = [];
    for (;;) {
      const at = y * size + x;
      if (x < 0 || y < 0 || x > size - 2 || y > size - 2 || passed[at] & (1 << wall)) return addLine(context, line);
      const exit = wall ^ (crossed(at, wall ^ 1) ? 1 : crossed(at, wall ^ 2) ? 2 : 3);
      if (!line.length) reach(line, x, y, wall);
      reach(line, x, y, exit);
      passed[at] |= (1 << wall) | (1 << exit);
      x += EAST[exit];
      y += NORTH[exit];
      wall = exit ^ 2;
    }
  }

  /** @param {number[]} line @param {number} x @param {number} y @param {number} wall */
  function reach(line, x, y, wall) {
    const along = crossing(codes[y * size + x + starts[wall]], codes[y * size + x + ends[wall]]);
    const right = wall & 1 ? Number(wall === 1) : along;
    const up = wall & 1 ? along : Number(wall === 2);
    line.push((x + right) * scaleX, box.height - (y + up) * scaleY);
  }

  for (let block = 0; block < least.length; block++) {
    if (sides[least[block]] === sides[most[block]]) continue;
    const [left, bottom] = [(block % across) * BLOCK, Math.floor(block / across) * BLOCK];
    for (let y = bottom; y < Math.min(bottom + BLOCK, size - 1); y++) {
      for (let x = left; x < Math.min(left + BLOCK, size - 1); x++) {
        for (let wall = 0, at = y * size + x; wall < 4; wall++) {
          if (passed[at] & (1 << wall) || !crossed(at, wall)) continue;
          follow(x, y, wall);
          follow(x + EAST[wall], y + NORTH[wall], wall ^ 2);
        }
      }
    }
  }
}

/**
 * Adds a line without the points that only carry it straight on.
 * @param {CanvasRenderingContext2D} context @param {number[]} line  x and y by turns.
 */
function addLine(context, line) {
  if (!line.length) return;
  context.moveTo(line[0], line[1]);
  for (let from = 0, to = 2; to < line.length; from = to, to += 2) {
    const [dx, dy] = [line[to] - line[from], line[to + 1] - line[from + 1]];
    const slack = SLACK * Math.sqrt(dx * dx + dy * dy);
    for (; to + 2 < line.length; to += 2) {
      const aside = dx * (line[to + 3] - line[from + 1]) - dy * (line[to + 2] - line[from]);
      const onward = dx * (line[to + 2] - line[to]) + dy * (line[to + 3] - line[to + 1]);
      if (Math.abs(aside) >= slack || onward < 0) break;
    }
    context.lineTo(line[to], line[to + 1]);
  }
}
