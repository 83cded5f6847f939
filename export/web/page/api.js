// The engine knows the rules; the page only asks and shows.
import { send } from "./transport.js";

// The engine's answer to a request that it won't do.
export class Refusal extends Error {}

export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal?.throwIfAborted();
}

// `question` is an object or a file.
export async function ask(name, question, signal) {
  const body = question instanceof Blob ? question : JSON.stringify(question);
  const { result, error } = await send(name, body, signal);
  signal?.throwIfAborted();
  if (error !== undefined) throw new Refusal(error);
  return result;
}

// Hands out one signal at a time: starting anew cancels what the last one was for.
export class Latest {
  #controller = new AbortController();

  start() {
    this.#controller.abort();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }
}
