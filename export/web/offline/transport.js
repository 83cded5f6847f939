// Takes the place of page/transport.js in the exported file: Workers answer, and no server.
import { Workers } from "../../js/boxilies.mjs";

// Only these are worth the loss of a Worker when they are given up.
const SLOW = ["move", "hints", "review", "verdict", "suggest"];

function unpacked(name) {
  const text = document.getElementById(`packed-${name}`)?.textContent;
  if (text === undefined) return null;
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = letters.charCodeAt(i);
  return bytes;
}

async function startWorkers() {
  try {
    const zipped = new Blob([unpacked("boxilies.wasm.gz")]).stream();
    const code = new Response(zipped.pipeThrough(new DecompressionStream("gzip")));
    const files = ["master", "bot", "offer"]
      .map((name) => ({ name, body: unpacked(name) }))
      .filter(({ body }) => body);
    return new Workers(await WebAssembly.compile(await code.arrayBuffer()), files);
  } catch (error) {
    throw new Error(
      `the engine has failed (${error.message}). This file may be damaged, or the browser too old.`,
    );
  }
}

let workers = null;

export async function send(name, question, signal) {
  const body = new Uint8Array(await new Blob([question]).arrayBuffer());
  signal?.throwIfAborted();
  workers ??= startWorkers();
  return (await workers).send(name, body, SLOW.includes(name) ? signal : undefined);
}
