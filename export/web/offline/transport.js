// Takes the place of page/transport.js in the exported file: Workers answer, and no server. Each
// call has a Worker to itself, so none waits for another, and one that is given up is ended.
import { instantiate } from "../../js/boxilies.mjs";

const MOST_IDLE = 2;
const SLOW = ["move", "hints", "review", "verdict", "suggest"];

function unpacked(name) {
  const text = document.getElementById(`packed-${name}`)?.textContent;
  if (text === undefined) return null;
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = letters.charCodeAt(i);
  return bytes;
}

// A Worker's whole script, so it uses no name from outside. Its first message has the compiled code
// and the files, and each later one is a call.
function work(/** @type {typeof instantiate} */ load) {
  let started = null;
  async function start({ code, files }) {
    const call = await load(code);
    for (const { name, body } of files) {
      const { error } = call(name, body);
      if (error) throw new Error(error);
    }
    return call;
  }
  addEventListener("message", async ({ data }) => {
    try {
      if (started) postMessage((await started)(data.name, data.body));
      else started = start(data);
    } catch (error) {
      postMessage({ failure: error.message });
    }
  });
}

async function prepare() {
  const zipped = new Blob([unpacked("boxilies.wasm.gz")]).stream();
  const bytes = await new Response(
    zipped.pipeThrough(new DecompressionStream("gzip")),
  ).arrayBuffer();
  // A page that is opened as a file may start no Worker that imports modules.
  const source = `(${work})(${instantiate})`;
  return {
    script: URL.createObjectURL(new Blob([source], { type: "text/javascript" })),
    code: await WebAssembly.compile(bytes),
    files: ["master", "bot", "offer"]
      .map((name) => ({ name, body: unpacked(name) }))
      .filter(({ body }) => body),
  };
}

const failed = (cause) =>
  new Error(`the engine has failed (${cause}). This file may be damaged, or the browser too old.`);

let prepared = null;
const idle = [];

async function freeWorker() {
  prepared ??= prepare();
  const { script, code, files } = await prepared.catch((error) => {
    throw failed(error.message);
  });
  if (idle.length > 0) return idle.pop();
  const worker = new Worker(script);
  worker.postMessage({ code, files });
  return worker;
}

export async function send(name, question, signal) {
  const body = new Uint8Array(await new Blob([question]).arrayBuffer());
  signal?.throwIfAborted();
  const worker = await freeWorker();
  let giveUp;
  try {
    const answer = await new Promise((resolve, reject) => {
      giveUp = () => SLOW.includes(name) && reject(signal.reason);
      signal?.addEventListener("abort", giveUp);
      worker.onmessage = ({ data }) =>
        data.failure ? reject(failed(data.failure)) : resolve(data);
      worker.onerror = (event) => reject(failed(event.message));
      worker.postMessage({ name, body });
    });
    if (idle.push(worker) > MOST_IDLE) idle.shift().terminate();
    return answer;
  } catch (error) {
    worker.terminate();
    throw error;
  } finally {
    signal?.removeEventListener("abort", giveUp);
  }
}
