// The page's state lives after the # of its URL: #game=ring&opponent=hard&moves=4@a1+3@b1r90&ply=1
// A game is a name or, for a design, a game file in JSON. What is not on show stays in the browser.
import { ask } from "./api.js";

// Safari throws after 100 changes of the history in 30 s. A burst and the pace stay below that.
const BURST = 30;
const PACE = 600; // Milliseconds.

let written = null;
let paidUntil = 0; // Each change puts this off by PACE.
let waiting = null; // The timer of a change that is put off.

/** @returns {Record<string, any>} */
export function fieldsOf(address) {
  const fields = Object.fromEntries(new URLSearchParams(address.slice(1)));
  if (!fields.game?.startsWith("{")) return fields;
  try {
    return { ...fields, game: JSON.parse(fields.game) };
  } catch {
    throw new Error("the game in this link is damaged or cut short");
  }
}

export function addressOf(fields) {
  const given = Object.entries(fields).filter(([, value]) => value);
  const text = (value) => (typeof value === "object" ? JSON.stringify(value) : value);
  const query = new URLSearchParams(given.map(([name, value]) => [name, text(value)]));
  return `#${query}`.replaceAll("%40", "@");
}

// The whole link to what is on show, which the address bar may not have yet.
export const currentLink = () => new URL(written, location.href).href;

function stopWaiting() {
  clearTimeout(waiting);
  waiting = null;
}

function changeHistory(how) {
  stopWaiting();
  paidUntil = Math.max(paidUntil, performance.now()) + PACE;
  history[how](null, "", written);
}

function replaceAddress() {
  stopWaiting();
  const wait = paidUntil - BURST * PACE - performance.now();
  if (wait > 0) waiting = setTimeout(changeHistory, wait, "replaceState");
  else changeHistory("replaceState");
}
// A late change would overwrite where the user has gone since.
addEventListener("popstate", stopWaiting);

export function writeAddress(fields) {
  written = addressOf(fields);
  replaceAddress();
}

// Puts back the address of what is on show. Returns false if nothing is.
export function restoreAddress() {
  if (written !== null) replaceAddress();
  return written !== null;
}

// The Back button then returns to what is on show now.
export function keepInHistory() {
  if (waiting !== null) changeHistory("replaceState");
  changeHistory("pushState");
}

// A browser may refuse to store anything. Then it lasts only as long as the page.
const unstored = new Map();

export function remember(key, value) {
  try {
    localStorage.setItem(`boxilies.${key}`, JSON.stringify(value));
  } catch {
    unstored.set(key, structuredClone(value));
  }
}

export function recall(key) {
  try {
    return unstored.get(key) ?? JSON.parse(localStorage.getItem(`boxilies.${key}`));
  } catch {
    return null;
  }
}

// Files share the browser's storage, and servers their port. So a game is kept under what its page
// starts with, and another export or another `serve` starts with its own.
let gameKey = null;

// The address that the page last showed, or null. A failure here shows when the page opens.
export async function gameLeftOpen() {
  try {
    const [{ opponent }, { game }] = [await ask("position", {}), await ask("game", {})];
    gameKey = `play ${JSON.stringify([opponent, game])}`;
    return recall(gameKey);
  } catch {
    return null;
  }
}

export function rememberGame(address) {
  remember("play", address);
  if (gameKey) remember(gameKey, address);
}
