// One instance of the engine. Its first message has the compiled code and the files, and each later
// one is a call.

const NOT_SUPPORTED = 52; // WASI's ENOSYS.

async function start({ code, files }) {
  const view = () => new DataView(wasm.memory.buffer);
  // Of a system it gets a clock and an empty environment.
  const system = {
    emscripten_notify_memory_growth() {},
    clock_time_get(_id, _precision, out) {
      view().setBigUint64(out, BigInt(Math.round(performance.now() * 1e6)), true);
      return 0;
    },
    environ_sizes_get(count, size) {
      view().setUint32(count, 0);
      view().setUint32(size, 0);
      return 0;
    },
    environ_get: () => 0,
  };
  const imports = new Proxy(system, { get: (_, name) => system[name] ?? (() => NOT_SUPPORTED) });
  const { exports: wasm } = await WebAssembly.instantiate(code, {
    env: imports,
    wasi_snapshot_preview1: imports,
  });
  wasm._initialize();

  const call = ({ name, body }) => {
    const head = new TextEncoder().encode(`${name}\n`);
    const place = wasm.boxilies_input(head.length + body.length);
    if (place === 0) return { error: "out of memory" };
    new Uint8Array(wasm.memory.buffer, place).set(head);
    new Uint8Array(wasm.memory.buffer, place + head.length).set(body);
    const first = wasm.boxilies_answer();
    const output = new Uint8Array(wasm.memory.buffer, first);
    return JSON.parse(new TextDecoder().decode(output.subarray(0, output.indexOf(0))));
  };
  for (const file of files) {
    const { error } = call(file);
    if (error) throw new Error(error);
  }
  return call;
}

let engine = null;
addEventListener("message", async ({ data }) => {
  if (!engine) {
    engine = start(data);
    return;
  }
  try {
    postMessage((await engine)(data));
  } catch (error) {
    postMessage({ failure: error.message });
  }
});
