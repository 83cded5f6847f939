// A page that is opened again goes on with its last game.
import { recall, remember } from "./address.js";
import { ask } from "./api.js";

// Files share the browser's storage, and servers their port. So a game is kept under what its page
// starts with, and another export or another `serve` starts with its own.
let key = null;

// Its address, or null. If the engine fails here, opening the page reports that.
export async function gameLeftOpen() {
  try {
    const [{ opponent }, { game }] = [await ask("position", {}), await ask("game", {})];
    key = `play ${JSON.stringify([opponent, game])}`;
    return recall(key);
  } catch {
    return null;
  }
}

export function rememberGame(address) {
  remember("play", address);
  if (key) remember(key, address);
}
