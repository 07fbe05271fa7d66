// Strokes winding lines. Without a graphics card, two lines one pixel wide cost far less than one wider line.

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Float32Array[]} lines  Each is x and y by turns.
 * @param {number} width
 */
export function strokeLines(context, lines, width) {
  const pixel = 1 / devicePixelRatio;
  const paired = width > pixel && width < 2 * pixel;
  const aside = (width - pixel) / 2;
  Object.assign(context, { lineWidth: paired ? pixel : width, lineCap: paired ? "butt" : "square", lineJoin: "bevel" });
  for (const offset of paired ? [-aside, aside] : [0]) {
    context.beginPath();
    for (const line of lines) addBeside(context, line, offset);
    context.stroke();
  }
}

/**
 * Adds a line that runs beside this one. Each corner moves by the mean of its two sides' normals.
 * @param {CanvasRenderingContext2D} context @param {Float32Array} line @param {number} offset
 */
function addBeside(context, line, offset) {
  let [lastX, lastY] = [0, 0];
  for (let at = 0; at < line.length; at += 2) {
    const next = Math.min(at + 2, line.length - 2);
    const dx = line[next] - line[at];
    const dy = line[next + 1] - line[at + 1];
    const length = Math.sqrt(dx * dx + dy * dy);
    const normalX = length ? (-dy * offset) / length : lastX;
    const normalY = length ? (dx * offset) / length : lastY;
    if (at) context.lineTo(line[at] + (lastX + normalX) / 2, line[at + 1] + (lastY + normalY) / 2);
    else context.moveTo(line[0] + normalX, line[1] + normalY);
    lastX = normalX;
    lastY = normalY;
  }
}
