// A Boxilies bot. The rules and the search are in boxilies.wasm; this file only carries JSON to and
// from it. boxilies.d.mts describes what it offers.

/** @import * as Types from "./boxilies.d.mts" */
/** @typedef {(call: string, body: Uint8Array) => any} Ask */
// The exporter fills these in. The script is text, since a bundler would rewrite a function.
export const version = "0.0.0";
const WASM_HASH = 0;
const WORKER_SCRIPT = "";

import { instantiate } from "./parts/instance.mjs";

/** @type {ReturnType<typeof prepare> | undefined} */
let prepared;

function usualBot() {
  prepared ??= prepare().catch((error) => {
    prepared = undefined;
    throw error;
  });
  return prepared;
}

/** @type {typeof Types.newGame} */
export async function newGame(rules, options) {
  return new Game(await (await usualBot()).start(), rules, options);
}

/** @type {typeof Types.newWorkerGame} */
export async function newWorkerGame(rules, options) {
  return (await usualBot()).newWorkerGame(rules, options);
}

/** @type {typeof Types.load} */
export async function load(sources) {
  checkOptions("load", sources, ["bot", "wasm"]);
  const { start, newWorkerGame } = await prepare(sources);
  const ask = await start();
  return { newGame: (rules, options) => new Game(ask, rules, options), newWorkerGame };
}

/** @param {Parameters<typeof Types.load>[0]} [sources] */
async function prepare(sources) {
  const [code, bot] = await Promise.all([
    read("wasm", () => sources?.wasm ?? new URL("./boxilies.wasm", import.meta.url)).then(compile),
    read("bot", () => sources?.bot ?? new URL("./bot.safetensors", import.meta.url)),
  ]);
  // A copy, as the caller may change its bytes before a Worker gets them.
  const files = [{ name: "bot", body: new Uint8Array(bot) }];
  /** @type {ReturnType<typeof instantiate> | undefined} */
  let instance;

  /** @returns {Promise<Ask>} */
  async function start() {
    instance ??= instantiate(code, files);
    const send = await instance;
    return (call, body) => resultOf(send(call, body));
  }

  /** @type {typeof Types.newWorkerGame} */
  async function newWorkerGame(rules, options) {
    const workers = new Workers(code, files);
    try {
      // Code is compiled at its first use, for all threads. Here that would cost several frames.
      await workers.send("position", encode({ rules: toJson(rules ?? {}), text: "" }));
      return new WorkerGame(await start(), workers, rules, options);
    } catch (error) {
      workers.close();
      throw error;
    }
  }
  return { start, newWorkerGame };
}

/** @param {{ result?: any, error?: string }} answer */
function resultOf({ result, error }) {
  if (error !== undefined) throw new Error(error);
  return result;
}

const randomNumber = () => Math.floor(Math.random() * 2 ** 32);

/**
 * @param {string} call
 * @param {unknown} options
 * @param {string[]} known
 */
function checkOptions(call, options, known = []) {
  if (options === undefined || options === null) return;
  const takes = `${call} takes ${known.length ? `{ ${known.join(", ")} }` : "no options"}`;
  if (typeof options !== "object") throw new Error(takes);
  const other = Object.keys(options).find((key) => !known.includes(key));
  if (other !== undefined) throw new Error(`unknown option '${other}'; ${takes}`);
}

/**
 * Half of an emoji has no place in UTF-8.
 * @param {unknown} value
 */
function toJson(value) {
  return JSON.stringify(value, (_, part) =>
    typeof part === "string" ? part.toWellFormed() : part,
  );
}

const encode = (/** @type {object} */ request) => new TextEncoder().encode(toJson(request));

/** @param {Types.Source} source */
async function bytesOf(source) {
  if (ArrayBuffer.isView(source)) {
    return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  }
  if (typeof source !== "string" && !(source instanceof URL)) return new Uint8Array(source);
  const isFile =
    source instanceof URL
      ? source.protocol === "file:"
      : !("location" in globalThis || source.startsWith("data:"));
  if (isFile && "process" in globalThis) {
    return /** @type {Uint8Array} */ (await (await fromNode("fs/promises")).readFile(source));
  }
  const response = await fetch(source);
  if (!response.ok) throw new Error(`${source} has status ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

/**
 * By a variable, so that bundlers for the web leave it alone.
 * @param {string} name
 */
function fromNode(name) {
  const address = ["node", name].join(":");
  return import(/* webpackIgnore: true */ /* @vite-ignore */ address);
}

/**
 * @param {"wasm" | "bot"} key
 * @param {() => Types.Source} source It throws in a bundle that has no address of its own.
 */
async function read(key, source) {
  try {
    return await bytesOf(source());
  } catch (cause) {
    const advice = "If it doesn't lie beside boxilies.mjs, as in a bundle, give it to load()";
    throw new Error(`the ${key} file can't be loaded (${cause}). ${advice}`, { cause });
  }
}

/** @param {Uint8Array} bytes */
async function compile(bytes) {
  // FNV-1a. A changed byte may still compile, and then play wrongly.
  let hash = 0x811c9dc5;
  for (let i = 0; i < bytes.length; ++i) hash = Math.imul(hash ^ bytes[i], 0x01000193);
  if (hash >>> 0 !== WASM_HASH) {
    throw new Error("the wasm file is damaged, or not the one that was exported with this module");
  }
  try {
    return await WebAssembly.compile(/** @type {BufferSource} */ (bytes));
  } catch (cause) {
    const needs = "WebAssembly with SIMD, which the browser or the processor may be too old for";
    throw new Error(`the bot can't run here: it needs ${needs} (${cause})`, { cause });
  }
}

/** @type {string | undefined} */
let workerAddress;

/**
 * A Worker of the web, or one of Node that is as much like it as is needed here.
 * @returns {Promise<any>}
 */
async function startWorker() {
  if ("Worker" in globalThis) {
    workerAddress ??= URL.createObjectURL(new Blob([WORKER_SCRIPT], { type: "text/javascript" }));
    return new Worker(workerAddress);
  }
  const threads = await fromNode("worker_threads");
  const worker = new threads.Worker(WORKER_SCRIPT, { eval: true, execArgv: [] });
  worker.on("message", (/** @type {unknown} */ data) => worker.onmessage({ data }));
  return worker.on("error", (/** @type {Error} */ error) => worker.onerror(error));
}

const MOST_IDLE = 2;

// Each call has a Worker to itself, so none waits for another. One that is given up is ended, which
// is the only way to stop it without special headers.
/** @implements {Types.Workers} */
export class Workers {
  #start;
  /** @type {any[]} */
  #idle = [];
  #closing = new AbortController();

  /** @param {Parameters<typeof instantiate>} start */
  constructor(...[code, files]) {
    this.#start = { code, files };
  }

  /** @type {Types.Workers["send"]} */
  async send(name, body, signal) {
    const signals = signal ? [this.#closing.signal, signal] : [this.#closing.signal];
    for (const each of signals) each.throwIfAborted();
    const start = this.#idle.length > 0 ? null : this.#start;
    const worker = this.#idle.pop() ?? (await startWorker());
    let giveUp = () => {};
    try {
      const answer = await new Promise((resolve, reject) => {
        giveUp = () => reject(signals.find((each) => each.aborted)?.reason);
        if (signals.some((each) => each.aborted)) return giveUp();
        for (const each of signals) each.addEventListener("abort", giveUp);
        const fail = (cause = "the page may not start one from a blob: address") =>
          reject(new Error(`the bot's Worker has failed: ${cause}`));
        worker.onmessage = (/** @type {MessageEvent} */ { data }) =>
          data.failure ? fail(data.failure) : resolve(data);
        worker.onerror = (/** @type {ErrorEvent} */ { message }) => fail(message);
        worker.ref?.();
        worker.postMessage({ name, body, ...start });
      });
      this.requireOpen();
      // An idle one doesn't keep Node from ending.
      worker.unref?.();
      if (this.#idle.push(worker) > MOST_IDLE) this.#idle.shift().terminate();
      return answer;
    } catch (error) {
      worker.terminate();
      throw error;
    } finally {
      for (const each of signals) each.removeEventListener("abort", giveUp);
    }
  }

  requireOpen() {
    this.#closing.signal.throwIfAborted();
  }

  close() {
    this.#closing.abort(new Error("the game is closed"));
    for (const worker of this.#idle.splice(0)) worker.terminate();
  }
}

const REQUEST = Symbol();
const CALL = Symbol();

/** @param {Types.ChooseOptions} options */
function choiceRequest(options) {
  if (typeof options !== "object") throw new Error('give options, such as { level: "easy" }');
  return { options: { ...options, seed: options?.seed ?? randomNumber() } };
}

/** @param {{ exact: boolean, moves: Types.Hint[] }} answer */
const hintsOf = ({ exact, moves }) => moves.map((hint) => ({ ...hint, exact }));

/** @implements {Types.Table} */
class Table {
  #ask;
  #rules;
  // Moves alone are taken once the caller has named the deal, or played in it. Before that they
  // must be of another.
  #isDealKnown;
  /** @type {any} */
  #position;

  /**
   * @param {Ask} ask
   * @param {Types.Rules | undefined} rules
   * @param {Types.GameOptions | undefined} options
   */
  constructor(ask, rules, options) {
    checkOptions("newGame", options, ["deal"]);
    this.#ask = ask;
    this.#rules = toJson(rules ?? {});
    this.#isDealKnown = options?.deal !== undefined;
    const deals = { asked: options?.deal, fresh: randomNumber() };
    this.#position = this[CALL]("position", { text: "", ...deals });
  }

  [REQUEST](more = {}) {
    return encode({ rules: this.#rules, text: this.#position?.text, ...more });
  }

  /** @param {string} call */
  [CALL](call, more = {}) {
    return this.#ask(call, this[REQUEST](more));
  }

  get rules() {
    return JSON.parse(this[CALL]("rules"));
  }
  get columns() {
    return this.#position.columns;
  }
  get rows() {
    return this.#position.rows;
  }
  get board() {
    return this.#position.cells;
  }
  get hands() {
    return this.#position.hands;
  }
  get seat() {
    return this.#position.seat;
  }
  get score() {
    return this.#position.score;
  }
  get margin() {
    return this.score[0] - this.score[1];
  }
  get isOver() {
    return this.#position.over;
  }
  get moves() {
    return [...this.#position.moves];
  }
  get text() {
    return this.#position.text;
  }
  get deal() {
    return this.#position.deals ? this.#position.deal : undefined;
  }

  /** @type {Types.Table["setMoves"]} */
  setMoves(moves) {
    const text = Array.isArray(moves) ? moves.join(" ") : String(moves);
    const deals = { [this.#isDealKnown ? "current" : "fresh"]: this.deal };
    this.#position = this[CALL]("position", { text, ...deals });
    this.#isDealKnown ||= text.trim() !== "";
  }

  /** @type {Types.Table["play"]} */
  play(move) {
    const seat = this.seat;
    this.#position = this[CALL]("play", { move: String(move) });
    this.#isDealKnown = true;
    return { move: this.#position.moves.at(-1), seat, ...this.#position.last };
  }

  undo() {
    const last = this.#position.moves.at(-1);
    this.#position = this[CALL]("undo");
    return last;
  }

  legalMoves() {
    return this[CALL]("legal");
  }

  /** @type {Types.Table["moveOf"]} */
  moveOf(slot, cell, way = 0) {
    const turned = this.hands[this.seat][slot]?.ways[way];
    if (!turned || !this.board[cell]) throw new Error("the slot, cell or way is out of range");
    return `${slot + 1}@${this.board[cell].name}${turned.suffix}`;
  }

  /** @type {Types.Table["captures"]} */
  captures(move) {
    return this[CALL]("play", { move: String(move) }).last.captured;
  }

  /** @param {never} [options] */
  predict(options) {
    checkOptions("predict", options);
    return this[CALL]("predict");
  }
}

/** @implements {Types.Game} */
class Game extends Table {
  /** @type {Types.Game["choose"]} */
  choose(options = {}) {
    return this[CALL]("choose", choiceRequest(options));
  }

  /** @type {Types.Game["hints"]} */
  hints(options) {
    checkOptions("hints", options, ["seconds"]);
    return hintsOf(this[CALL]("hints", { seconds: options?.seconds }));
  }
}

/** @implements {Types.WorkerGame} */
class WorkerGame extends Table {
  #workers;

  /**
   * @param {Ask} ask
   * @param {Workers} workers
   * @param {Types.Rules | undefined} rules
   * @param {Types.GameOptions | undefined} options
   */
  constructor(ask, workers, rules, options) {
    /** @type {Ask} */
    const askWhileOpen = (call, body) => {
      workers.requireOpen();
      return ask(call, body);
    };
    super(askWhileOpen, rules, options);
    this.#workers = workers;
  }

  /** @type {(call: string, more: object, signal?: AbortSignal) => Promise<any>} */
  async #think(call, more, signal) {
    if (signal && !signal.throwIfAborted) throw new Error("'signal' must be an AbortSignal");
    return resultOf(await this.#workers.send(call, this[REQUEST](more), signal));
  }

  /** @type {Types.WorkerGame["choose"]} */
  async choose(options = {}) {
    const request = choiceRequest(options);
    Object.assign(request.options, { signal: undefined });
    return this.#think("choose", request, options?.signal);
  }

  /** @type {Types.WorkerGame["hints"]} */
  async hints(options) {
    checkOptions("hints", options, ["seconds", "signal"]);
    return hintsOf(await this.#think("hints", { seconds: options?.seconds }, options?.signal));
  }

  close() {
    this.#workers.close();
  }
}
