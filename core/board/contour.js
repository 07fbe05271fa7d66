// Marching squares over a square grid of codes, skipping the blocks that a boundary cannot cross.

const BLOCK = 8;
/** How far, in pixels of the grid, a line may stray for the sake of fewer corners. Stroking costs by the corner. */
const SLACK = 0.15;
/** A larger rise from one pixel to the next is a jump, as at a tree's split. The line stays midway at any threshold. */
const CLIFF = 0.5;
/** A cell's walls are its bottom, right, top and left. These lead through each to the next cell. */
const [EAST, NORTH] = [[0, 1, 0, -1], [-1, 0, 1, 0]];

// Every grid uses these two in turn, which keeps them in the cache and leaves little garbage.
/** For each split cell, four bits for the walls that the boundary crosses, then four for those not yet passed. */
let walls = new Uint8Array();
const UNPASSED = 16;
/** The line that is being followed, as x and y by turns. */
let trail = new Float32Array();

/**
 * The least and greatest code in each block, borders included.
 * @param {Uint16Array} codes
 * @param {number} size
 */
function blockRanges(codes, size) {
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

export class Contour {
  /**
   * @param {Uint16Array} codes @param {number} size
   * @param {number[] | null} levels  What each code stands for. Without them, a line runs midway between two pixels.
   */
  constructor(codes, size, levels) {
    this.levels = levels && Float64Array.from(levels);
    this.codes = codes;
    this.size = size;
    this.blocks = blockRanges(codes, size);
    /** Where each wall starts and ends, from a cell's first corner. */
    this.starts = Int32Array.of(0, 1, size, 0);
    this.ends = Int32Array.of(1, size + 1, size + 1, size);
  }

  /**
   * The lines between pixels that are on different sides, as x and y by turns, in pixels of the grid.
   * @param {Uint8Array} sides  For each code. It never falls as the code rises.
   * @param {number} threshold
   */
  lines(sides, threshold) {
    const { size } = this;
    const lines = [];
    if (walls.length < size * size) walls = new Uint8Array(size * size);
    const cells = this.splitCells(sides);
    const longest = 4 * cells.length + 2; // a line passes a cell at most twice
    if (trail.length < longest) trail = new Float32Array(2 * longest);
    for (const at of cells) {
      for (let wall = 0; walls[at] >= UNPASSED; wall++) {
        if (!(walls[at] & (UNPASSED << wall))) continue;
        const [x, y] = [at % size, (at / size) | 0];
        lines.push(corners(trail, this.follow(threshold, x, y, wall)));
        const length = this.follow(threshold, x + EAST[wall], y + NORTH[wall], wall ^ 2);
        if (length) lines.push(corners(trail, length));
      }
    }
    return lines;
  }

  /**
   * Lists the cells whose corners are not all on one side, and notes their walls. No line enters any other.
   * @param {Uint8Array} sides
   */
  splitCells(sides) {
    const { codes, size } = this;
    const { across, least, most } = this.blocks;
    const cells = [];
    for (let block = 0; block < least.length; block++) {
      if (sides[least[block]] === sides[most[block]]) continue;
      const left = (block % across) * BLOCK;
      const bottom = ((block / across) | 0) * BLOCK;
      const width = Math.min(BLOCK, size - 1 - left);
      for (let y = bottom, top = Math.min(bottom + BLOCK, size - 1); y < top; y++) {
        let at = y * size + left;
        let below = sides[codes[at]];
        let above = sides[codes[at + size]];
        for (const end = at + width; at < end; at++) {
          const nextBelow = sides[codes[at + 1]];
          const nextAbove = sides[codes[at + size + 1]];
          if ((below ^ above) | (below ^ nextBelow) | (above ^ nextAbove)) {
            const level = (below === nextBelow ? 0 : 1) | (above === nextAbove ? 0 : 4);
            const upright = (nextBelow === nextAbove ? 0 : 2) | (below === above ? 0 : 8);
            walls[at] = (level | upright) * (1 + UNPASSED);
            cells.push(at);
          }
          below = nextBelow;
          above = nextAbove;
        }
      }
    }
    return cells;
  }

  /**
   * From a wall of a cell, to the edge of the grid or to a line that is drawn. Gives how much of the trail it fills.
   * @param {number} threshold @param {number} x @param {number} y @param {number} wall
   */
  follow(threshold, x, y, wall) {
    const { size } = this;
    let length = 0;
    while (x >= 0 && y >= 0 && x < size - 1 && y < size - 1 && walls[y * size + x] & (UNPASSED << wall)) {
      const at = y * size + x;
      const exit = wall ^ (walls[at] & (1 << (wall ^ 1)) ? 1 : walls[at] & (1 << (wall ^ 2)) ? 2 : 3);
      if (!length) length = this.reach(length, threshold, x, y, wall);
      length = this.reach(length, threshold, x, y, exit);
      walls[at] &= ~((UNPASSED << wall) | (UNPASSED << exit));
      x += EAST[exit];
      y += NORTH[exit];
      wall = exit ^ 2;
    }
    return length;
  }

  /**
   * Lengthens the trail to where the line meets a wall.
   * @param {number} length @param {number} threshold @param {number} x @param {number} y @param {number} wall
   */
  reach(length, threshold, x, y, wall) {
    const { codes, levels } = this;
    const at = y * this.size + x;
    let along = 0.5;
    if (levels) {
      const from = levels[codes[at + this.starts[wall]]];
      const rise = levels[codes[at + this.ends[wall]]] - from;
      if (Math.abs(rise) <= CLIFF) along = (threshold - from) / rise;
    }
    trail[length] = x + (wall & 1 ? Number(wall === 1) : along);
    trail[length + 1] = y + (wall & 1 ? along : Number(wall === 2));
    return length + 2;
  }
}

/**
 * The start of a line, without the points that only carry it straight on. It overwrites the line.
 * @param {Float32Array} line @param {number} length
 */
function corners(line, length) {
  let kept = 2;
  for (let to = 2; to < length; to += 2) {
    const x = line[kept - 2];
    const y = line[kept - 1];
    const dx = line[to] - x;
    const dy = line[to + 1] - y;
    const slack = SLACK * Math.sqrt(dx * dx + dy * dy);
    for (; to + 2 < length; to += 2) {
      const aside = dx * (line[to + 3] - y) - dy * (line[to + 2] - x);
      const onward = dx * (line[to + 2] - line[to]) + dy * (line[to + 3] - line[to + 1]);
      if (Math.abs(aside) >= slack || onward < 0) break;
    }
    line[kept++] = line[to];
    line[kept++] = line[to + 1];
  }
  return line.slice(0, kept);
}
