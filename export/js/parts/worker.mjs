// A Worker's whole script. Each message is a call, and the first also has the code and the files.
import { instantiate } from "./instance.mjs";

(async () => {
  const threads = "node:worker_threads";
  const port = "postMessage" in globalThis ? globalThis : (await import(threads)).parentPort;
  /** @type {ReturnType<typeof instantiate> | undefined} */
  let started;
  port.addEventListener("message", async (/** @type {MessageEvent} */ { data }) => {
    try {
      started ??= instantiate(data.code, data.files);
      port.postMessage((await started)(data.name, data.body));
    } catch (error) {
      port.postMessage({ failure: String(error) });
    }
  });
})();
