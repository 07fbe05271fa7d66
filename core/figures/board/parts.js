/**
 * Those of the parts that are ready; nothing if the server's board has moved on.
 * @param {string} address @param {string[]} keys @param {AbortSignal} signal
 */
export async function fetchParts(address, keys, signal) {
  const response = await fetch(`${address}?keys=${keys}`, { signal }).catch(() => undefined);
  if (response?.status === 409) return undefined;
  if (!response?.ok) throw new Error("The server did not send this board's results. Reload the page to go on.");
  return decodeParts(await response.arrayBuffer());
}

/**
 * Unpacks a run of parts, as `Part.encode` frames them.
 * @param {ArrayBuffer} buffer
 * @returns {Promise<any[]>}
 */
export function decodeParts(buffer) {
  const view = new DataView(buffer);
  const parts = [];
  for (let at = 0; at < buffer.byteLength; ) {
    const [text, binary] = [view.getUint32(at, true), view.getUint32(at + 4, true)];
    const part = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, at + 8, text)));
    parts.push(binary ? withCodes(part, new Uint8Array(buffer, at + 8 + text, binary)) : part);
    at += 8 + text + binary;
  }
  return Promise.all(parts);
}

/** @param {object} part @param {Uint8Array<ArrayBuffer>} deflated */
async function withCodes(part, deflated) {
  const inflater = new DecompressionStream("deflate");
  const writer = inflater.writable.getWriter();
  writer.write(deflated).then(() => writer.close());
  return { ...part, codes: summed(new Uint16Array(await new Response(inflater.readable).arrayBuffer())) };
}

/** Codes travel as the steps between them. @param {Uint16Array} steps */
function summed(steps) {
  for (let at = 1; at < steps.length; at++) steps[at] += steps[at - 1];
  return steps;
}
