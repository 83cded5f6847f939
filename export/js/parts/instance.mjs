/**
 * Starts boxilies.wasm, and hands it the files. Returns the way to call it.
 * @param {WebAssembly.Module} code
 * @param {{ name: string, body: Uint8Array }[]} files
 */
export async function instantiate(code, files) {
  const NOT_SUPPORTED = 52; // WASI's ENOSYS.
  /** Of a system it gets a clock and an empty environment. @type {Record<string, Function>} */
  const system = {
    emscripten_notify_memory_growth() {},
    clock_time_get(/** @type {number} */ _id, /** @type {bigint} */ _precision, out = 0) {
      view().setBigUint64(out, BigInt(Math.round(performance.now() * 1e6)), true);
      return 0;
    },
    environ_sizes_get(count = 0, size = 0) {
      view().setUint32(count, 0);
      view().setUint32(size, 0);
      return 0;
    },
    environ_get: () => 0,
  };
  const imports = new Proxy(system, {
    get: (_, name) => system[String(name)] ?? (() => NOT_SUPPORTED),
  });
  /** @type {any} */
  const { exports: wasm } = await WebAssembly.instantiate(code, {
    env: imports,
    wasi_snapshot_preview1: imports,
  });
  // Growing the memory replaces its buffer.
  const view = () => new DataView(wasm.memory.buffer);
  wasm._initialize();

  /** @type {(call: string, body: Uint8Array) => { result?: any, error?: string }} */
  const send = (call, body) => {
    const head = new TextEncoder().encode(`${call}\n`);
    const place = wasm.boxilies_input(head.length + body.length);
    if (place === 0) return { error: "out of memory" };
    new Uint8Array(wasm.memory.buffer, place).set(head);
    new Uint8Array(wasm.memory.buffer, place + head.length).set(body);
    const start = wasm.boxilies_answer();
    const output = new Uint8Array(wasm.memory.buffer, start);
    return JSON.parse(new TextDecoder().decode(output.subarray(0, output.indexOf(0))));
  };
  for (const { name, body } of files) {
    const { error } = send(name, body);
    if (error !== undefined) throw new Error(error);
  }
  return send;
}
