// A Boxilies bot. The rules and the search are in boxilies.wasm; this file only carries JSON to and
// from it. boxilies.d.mts describes what it offers.

/** @import * as Types from "./boxilies.d.mts" */
/** @typedef {(call: string, body: Uint8Array) => any} Ask */

export const version = "0.0.0";

/** @type {Promise<Types.Engine> | undefined} */
let usualEngine;

/** @type {typeof Types.newGame} */
export async function newGame(rules, options) {
  usualEngine ??= load().catch((error) => {
    usualEngine = undefined;
    throw error;
  });
  return (await usualEngine).newGame(rules, options);
}

/** @type {typeof Types.load} */
export async function load(files) {
  checkOptions("load", files, ["bot", "wasm"]);
  const {
    bot = new URL("./bot.safetensors", import.meta.url),
    wasm = new URL("./boxilies.wasm", import.meta.url),
  } = files ?? {};
  const [send, botFile] = await Promise.all([bytesOf(wasm).then(instantiate), bytesOf(bot)]);
  /** @type {Ask} */
  const ask = (call, body) => {
    const { result, error } = send(call, body);
    if (error !== undefined) throw new Error(error);
    return result;
  };
  ask("bot", botFile);
  return { newGame: (rules, options) => new Game(ask, rules, options) };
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

/** @param {Types.Source} source */
async function bytesOf(source) {
  if (ArrayBuffer.isView(source)) {
    return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  }
  if (typeof source !== "string" && !(source instanceof URL)) return new Uint8Array(source);
  const isFile = source instanceof URL ? source.protocol === "file:" : !("location" in globalThis);
  if (isFile && "process" in globalThis) {
    // In a variable, so that bundlers for the web leave it alone.
    const files = "node:fs/promises";
    const { readFile } = await import(/* webpackIgnore: true */ /* @vite-ignore */ files);
    return /** @type {Uint8Array} */ (await readFile(source));
  }
  const response = await fetch(source);
  if (!response.ok) throw new Error(`${source} can't be loaded: status ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

/**
 * The offline page hands this to its Workers as text, so it uses no name from outside.
 * @type {typeof Types.instantiate}
 */
export async function instantiate(code) {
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
  const made = await WebAssembly.instantiate(code, {
    env: imports,
    wasi_snapshot_preview1: imports,
  });
  // Bytes give a module with its instance, and compiled code the instance alone.
  const wasm = (made.instance ?? made).exports;
  // Growing the memory replaces its buffer.
  const view = () => new DataView(wasm.memory.buffer);
  wasm._initialize();

  return (call, body) => {
    const head = new TextEncoder().encode(`${call}\n`);
    const place = wasm.boxilies_input(head.length + body.length);
    if (place === 0) return { error: "out of memory" };
    new Uint8Array(wasm.memory.buffer, place).set(head);
    new Uint8Array(wasm.memory.buffer, place + head.length).set(body);
    const start = wasm.boxilies_answer();
    const output = new Uint8Array(wasm.memory.buffer, start);
    return JSON.parse(new TextDecoder().decode(output.subarray(0, output.indexOf(0))));
  };
}

/** @implements {Types.Game} */
class Game {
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
    this.#position = this.#call("position", { text: "", ...deals });
  }

  /** @param {string} call */
  #call(call, more = {}) {
    const request = { rules: this.#rules, text: this.#position?.text, ...more };
    return this.#ask(call, new TextEncoder().encode(toJson(request)));
  }

  get rules() {
    return JSON.parse(this.#call("rules"));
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

  /** @type {Types.Game["setMoves"]} */
  setMoves(moves) {
    const text = Array.isArray(moves) ? moves.join(" ") : String(moves);
    const deals = { [this.#isDealKnown ? "current" : "fresh"]: this.deal };
    this.#position = this.#call("position", { text, ...deals });
    this.#isDealKnown ||= text.trim() !== "";
  }

  /** @type {Types.Game["play"]} */
  play(move) {
    const seat = this.seat;
    this.#position = this.#call("play", { move: String(move) });
    this.#isDealKnown = true;
    return { move: this.#position.moves.at(-1), seat, ...this.#position.last };
  }

  undo() {
    const last = this.#position.moves.at(-1);
    this.#position = this.#call("undo");
    return last;
  }

  legalMoves() {
    return this.#call("legal");
  }

  /** @type {Types.Game["moveOf"]} */
  moveOf(slot, cell, way = 0) {
    const turned = this.hands[this.seat][slot]?.ways[way];
    if (!turned || !this.board[cell]) throw new Error("the slot, cell or way is out of range");
    return `${slot + 1}@${this.board[cell].name}${turned.suffix}`;
  }

  /** @type {Types.Game["captures"]} */
  captures(move) {
    return this.#call("play", { move: String(move) }).last.captured;
  }

  /** @type {Types.Game["choose"]} */
  choose(options = {}) {
    if (typeof options !== "object") throw new Error('give options, such as { level: "easy" }');
    const seed = options?.seed ?? randomNumber();
    return this.#call("choose", { options: { ...options, seed } });
  }

  /** @type {Types.Game["hints"]} */
  hints(options) {
    checkOptions("hints", options, ["seconds"]);
    const { exact, moves } = this.#call("hints", { seconds: options?.seconds });
    return moves.map((/** @type {object} */ hint) => ({ ...hint, exact }));
  }

  /** @param {never} [options] */
  predict(options) {
    checkOptions("predict", options);
    return this.#call("predict");
  }
}
