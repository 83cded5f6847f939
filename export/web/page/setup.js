// Setting up a position from a real table, stone by stone and with no captures. In the address,
// `placed` lists them as seat:move, with * after one that has changed owner.
import { addressOf, recall, writeAddress } from "./address.js";
import { ask } from "./api.js";
import { byId, say } from "./dom.js";
import { Holder } from "./input.js";
import { moveText, partsOf, wayOf } from "./moves.js";
import { FRIEND } from "./settings.js";
import { drawTable, markTable, previewMove } from "./table.js";

const NAMES = ["First player", "Second player"];

let settings = null;
let start = null;
let placed = []; // Of { pick, cell, captured }.
let position = null;

const holder = new Holder({
  position: () => position,
  movers: () => [0, 1],
  redraw: drawPick,
  preview,
});
const fromSeat = (seat) => placed.filter(({ pick }) => pick.seat === seat);
const textOf = ({ pick, cell, captured }) => moveText(start, pick, cell) + (captured ? "*" : "");

// As the engine takes it, the players' stones by turns. Null if their numbers don't allow that.
function setupText() {
  const [first, second] = [fromSeat(0), fromSeat(1)];
  if (![0, 1].includes(first.length - second.length)) return null;
  return first
    .flatMap((stone, i) => [stone, second[i]])
    .filter(Boolean)
    .map(textOf)
    .join(" ");
}

function preview() {
  previewMove(position, holder.held, holder.aimed);
}

function drawPick() {
  markTable(position, { names: NAMES, movers: [0, 1], pick: holder.held, anyCell: true });
  preview();
}

function draw() {
  position = { ...structuredClone(start), captures: {}, score: [0, 0], seat: placed.length % 2 };
  for (const { pick, cell, captured } of placed) {
    const owner = captured ? 1 - pick.seat : pick.seat;
    Object.assign(position.cells[cell], { owner, arrows: wayOf(start, pick).arrows });
    position.hands[pick.seat][pick.slot].played = true;
    ++position.score[owner];
  }
  holder.held = null;
  drawTable(position, {
    nearSeat: settings.seat === "second" ? 1 : 0,
    names: NAMES,
    isUsers: () => false,
  });
  drawPick();

  const isPossible = setupText() !== null;
  const counts = `${fromSeat(0).length} stones are the first player's and ${fromSeat(1).length} the second's`;
  say("headline", "Set up a position");
  say(
    "detail",
    isPossible
      ? "Place stones from both hands. Pick a placed one to change its owner, and again to take it off."
      : `${counts}. The first has played as many, or one more.`,
  );
  byId("setup-done").disabled = !isPossible;
  byId("undo").disabled = placed.length === 0;
  writeAddress({
    view: "setup",
    ...settings,
    placed: placed.map((stone) => `${stone.pick.seat}:${textOf(stone)}`).join(" "),
  });
}

const user = {
  ...holder.actions,
  place(cell) {
    const there = placed.find((stone) => stone.cell === cell);
    if (there?.captured) placed.splice(placed.indexOf(there), 1);
    else if (there) there.captured = true;
    else if (holder.held) placed.push({ pick: holder.held, cell });
    draw();
  },
  undo() {
    placed.pop();
    draw();
  },
  step() {},
  toggleHints() {},
};

function readStones(empty, words) {
  const stones = [];
  for (const word of words) {
    try {
      const [, seat, move, star] = word.match(/^([01]):([^*]+)(\*?)$/);
      const stone = { ...partsOf(empty, move, Number(seat)), captured: Boolean(star) };
      const clashes = ({ pick, cell }) =>
        cell === stone.cell || (pick.seat === stone.pick.seat && pick.slot === stone.pick.slot);
      if (stone.pick.turn < 0 || empty.cells[stone.cell].hole || stones.some(clashes))
        throw new Error();
      stones.push(stone);
    } catch {
      throw new Error(`the set-up in this link is damaged: '${word}' can't be placed`);
    }
  }
  return stones;
}

async function check({ game, deal, seat, setup = "", placed: listed }) {
  const empty = await ask("position", { game, deal });
  const wordsOf = (text) => text.split(" ").filter(Boolean);
  const words = listed ? wordsOf(listed) : wordsOf(setup).map((word, ply) => `${ply % 2}:${word}`);
  const stones = readStones(empty, words);
  return () => {
    [settings, start, placed] = [{ game, deal, seat }, empty, stones];
    draw();
  };
}

byId("setup-done").onclick = () => {
  location.hash = addressOf({ ...settings, setup: setupText(), opponent: FRIEND, hints: "on" });
};
byId("setup-cancel").onclick = () => {
  location.hash = recall("play") ?? "#";
};

export const setupView = { name: "setup", user, check, close() {} };
