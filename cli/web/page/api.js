// The server knows the rules; the page only asks and shows.

const BUSY = 429;

// The server's answer to a request that it won't do.
export class Refusal extends Error {}

export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal?.throwIfAborted();
}

// `question` is an object or a file.
export async function ask(name, question, signal) {
  const body = question instanceof Blob ? question : JSON.stringify(question);
  const headers = {'Content-Type': 'application/json'};
  for (;;) {
    const response =
        await fetch(`api/${name}`, {method: 'POST', headers, body, signal}).catch(() => {
          signal?.throwIfAborted();
          throw new Error('the server doesn\'t answer. Is boxilies serve still running?');
        });
    const answer = await response.json();
    signal?.throwIfAborted();
    if (response.ok) return answer;
    if (response.status !== BUSY) throw new Refusal(answer.error);
    await pause(400, signal);
  }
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
