// Carries a call to the server. The exported file has offline/transport.js in its place.

const BUSY = 429;

// `question` is text or a file. The answer is { result } or { error }.
export async function send(name, question, signal) {
  const headers = { "Content-Type": "application/json" };
  for (;;) {
    const request = { method: "POST", headers, body: question, signal };
    const response = await fetch(`api/${name}`, request).catch(() => {
      signal?.throwIfAborted();
      throw new Error("the server doesn't answer. Is boxilies serve still running?");
    });
    const answer = await response.json();
    if (response.status !== BUSY) return response.ok ? { result: answer } : answer;
    await new Promise((resolve) => setTimeout(resolve, 400));
  }
}
