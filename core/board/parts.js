// Asking the server for parts, and unpacking its answers.

const LOST = "The server has not sent this board's results yet. The board goes on when it answers.";

/**
 * Those of the parts that are ready; nothing if the server's board has moved on.
 * @param {string} address @param {string[]} keys @param {AbortSignal} signal
 */
export async function fetchParts(address, keys, signal) {
  const response = await fetch(`${address}?keys=${keys}`, { signal }).catch(() => undefined);
  if (response?.status === 409) return undefined;
  if (!response?.ok) throw new Error(LOST);
  return decodeParts(response);
}

/**
 * The manifest for a knob's value, and the parts that follow it; nothing if the server declines.
 * @param {string} address @param {URLSearchParams} query
 */
export async function fetchTrial(address, query) {
  try {
    const frames = unframed(await fetch(`${address}/trial?${query}`));
    const { value: manifest } = await frames.next();
    return manifest && { manifest, parts: gathered(frames).catch(() => []) };
  } catch {
    return undefined; // the board follows when the knob is let go
  }
}

/** @param {Response} response */
export function decodeParts(response) {
  return gathered(unframed(response));
}

/** @param {AsyncIterable<any>} frames */
async function gathered(frames) {
  const parts = [];
  try {
    for await (const part of frames) parts.push(part);
  } catch {
    throw new Error(LOST);
  }
  return parts;
}

/**
 * Unpacks what `framed` packs, as it arrives: a card's numbers are read while its picture is still being made.
 * @param {Response} response
 */
async function* unframed(response) {
  if (response.status !== 200 || !response.body) return;
  const reader = response.body.getReader();
  let held = new Uint8Array();
  while (true) {
    const { value: chunk } = await reader.read();
    if (!chunk) return;
    const joined = new Uint8Array(held.length + chunk.length);
    joined.set(held);
    joined.set(chunk, held.length);
    held = joined;
    while (held.length >= 8) {
      const lengths = new DataView(held.buffer, held.byteOffset);
      const middle = 8 + lengths.getUint32(0, true);
      const end = middle + lengths.getUint32(4, true);
      if (held.length < end) break;
      const part = JSON.parse(new TextDecoder().decode(held.subarray(8, middle)));
      yield end > middle ? withCodes(part, held.subarray(middle, end)) : part;
      held = held.subarray(end);
    }
  }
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
