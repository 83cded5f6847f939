// One game at the table: what has been played, and what happens next.
import { addressOf, keepInHistory, rememberGame, writeAddress } from "./address.js";
import { ask, Latest, pause } from "./api.js";
import { attempt, byId, report } from "./dom.js";
import { drawGraph } from "./graph.js";
import { Holder } from "./input.js";
import { hintsByCell, hintsForStacks, moveText, partsOf } from "./moves.js";
import { drawBestMoves, drawStatus } from "./panel.js";
import { decisivePly, drawRecord, seatAt } from "./record.js";
import { chosenGame, drawSettings, FRIEND, LEVEL, opponentName } from "./settings.js";
import {
  animationTime,
  cellButton,
  drawTable,
  markBetterMove,
  markTable,
  previewMove,
  sizeTable,
} from "./table.js";

const REVIEWS_AT_ONCE = 2;

const showing = new Latest();
const hinting = new Latest();
const reviewing = new Latest();

let settings = null; // game, deal, setup, opponent and seat, as the address has them.
let record = null; // See record.js.
let position = null; // The one on the table. It may be earlier than the last move.
let heading = null; // The ply that the table is about to show. Until then it takes no move.
let hintsWanted = false;
let hints = null;

const randomNumber = () => Math.floor(Math.random() * 2 ** 31);
const userSeat = () => (settings.seat === "second" ? 1 : 0);
const isUsers = (seat) => settings.opponent === FRIEND || seat === userSeat();
const movable = () => heading === null && !position.over && isUsers(position.seat);
const movers = () => (movable() ? [position.seat] : []);
const shownPly = () => position.moves.length;
const lookingBack = () => shownPly() < record.moves.length;
const question = (line, { game, deal, setup } = settings) => ({
  game,
  deal,
  setup,
  moves: line.join(" "),
});
const lastOwnPly = () => position.moves.findLastIndex((_, ply) => isUsers(seatAt(record, ply)));

const holder = new Holder({ position: () => position, movers, redraw: drawPick, preview });
// The held stone as it would land on `cell`: with hints, in its best turn.
const landing = (cell) =>
  holder.held && (hintsByCell(hints, holder.held).get(cell)?.pick ?? holder.held);

function names() {
  if (settings.opponent === FRIEND) return ["First player", "Second player"];
  return [0, 1].map((seat) => (isUsers(seat) ? "You" : opponentName(settings.opponent)));
}

function preview() {
  previewMove(position, landing(holder.aimed), holder.aimed);
}

function drawPick() {
  const [pick, review] = [holder.held, record.reviews?.[shownPly() - 1]];
  markTable(position, { names: names(), movers: movers(), pick, hints });
  markBetterMove(
    position,
    !pick && review?.costly && partsOf(position, review.best, 1 - position.seat),
  );
  preview();
  drawStatus(position, {
    names: names(),
    movable: movable(),
    lookingBack: lookingBack(),
    pick,
    hints,
    review,
  });
}

// The user's move that is on show. Until they step through the game, it is the one that lost it.
function plyToRetry() {
  const isOwn = (ply) => record.reviews?.[ply] && isUsers(seatAt(record, ply));
  const onShow = shownPly() - 1;
  if (record.stepped || lookingBack()) return [onShow].find(isOwn);
  return [onShow, decisivePly(record)].find((ply) => isOwn(ply) && record.reviews[ply].costly);
}

function drawPanel() {
  const view = { shown: shownPly(), names: names(), viewer: userSeat(), onShow: showPly };
  drawBestMoves(position, { wanted: hintsWanted && movable(), hints, onChoose: takeUp });
  drawRecord(record, view);
  byId("replay").hidden = plyToRetry() === undefined;
  byId("replay").textContent = `Retry move ${plyToRetry() + 1}`;
  drawGraph(record, view);
  byId("hints").setAttribute("aria-pressed", String(hintsWanted));
  byId("undo").disabled = lastOwnPly() < 0;
  byId("back").disabled = shownPly() === 0;
  byId("forward").disabled = !lookingBack();
  byId("new").classList.toggle("primary", position.over);
  drawPick();
}

function keepAddress() {
  const fields = {
    ...settings,
    moves: record.moves.join(" "),
    ply: lookingBack() && String(shownPly()),
    hints: hintsWanted && "on",
    review: record.reviews && !record.end && "on",
  };
  writeAddress(fields);
  rememberGame(addressOf(fields));
  byId("to-play").href = addressOf(fields);
}

async function loadHints() {
  const signal = hinting.start();
  hints = null;
  drawPanel();
  if (!hintsWanted || !movable()) return;
  hints = hintsForStacks(position, await ask("hints", question(position.moves), signal));
  drawPanel();
}

// From the last move back, because late positions are the quick and exact ones.
async function review() {
  const signal = reviewing.start();
  const { moves, reviews } = record;
  const waiting = [...moves.keys()].filter((ply) => !reviews[ply]);
  const work = async () => {
    while (waiting.length > 0) {
      const ply = waiting.pop();
      reviews[ply] = await ask("review", question(moves.slice(0, ply + 1)), signal);
      drawPanel();
    }
  };
  await Promise.all(Array.from({ length: REVIEWS_AT_ONCE }, work));
}

// Makes the line of `last` the game. It is reviewed once it is over.
function setRecord(last, reviewed = false) {
  reviewing.start();
  const reviews = last.over || reviewed ? [] : null;
  const firstSeat = (last.seat + last.moves.length) % 2;
  const stones = last.moves.map((move, ply) => {
    const { cell } = partsOf(last, move, (firstSeat + ply) % 2);
    return last.cells[cell].arrows;
  });
  record = { moves: last.moves, stones, end: last.over ? last : null, firstSeat, reviews };
  if (reviews) attempt(review);
}

// Puts `next` on the table, and lets the opponent answer if it ends the record.
function lay(next, animated = false) {
  const signal = showing.start();
  [position, heading, holder.held, holder.aimed] = [next, null, null, null];
  drawTable(position, {
    nearSeat: userSeat(),
    names: names(),
    isUsers,
    hinted: hintsWanted,
    animated,
  });
  drawSettings(settings, position);
  keepAddress();
  attempt(loadHints);
  if (position.over || isUsers(position.seat) || lookingBack()) return;
  const asked = { ...question(record.moves), opponent: settings.opponent, seed: randomNumber() };
  attempt(async () => {
    const [reply] = await Promise.all([
      ask("move", asked, signal),
      pause(animationTime(position), signal),
    ]);
    await playLine([...record.moves, reply.move], true);
  });
}

async function positionAfter(line) {
  hinting.start();
  heading = line.length;
  try {
    return await ask("position", question(line), showing.start());
  } catch (error) {
    if (error.name !== "AbortError") heading = null;
    throw error;
  }
}

async function playLine(line, animated = false) {
  if (lookingBack()) keepInHistory();
  const next = await positionAfter(line);
  setRecord(next);
  lay(next, animated);
}

const showPly = (ply) =>
  attempt(async () => {
    const next = await positionAfter(record.moves.slice(0, ply));
    record.stepped ||= ply !== shownPly();
    lay(next, ply === shownPly() + 1);
  });

// Picks a move's stone, turned as it needs, and leaves the placing to the user.
function takeUp(move) {
  if (!movable()) return;
  const { pick, cell } = partsOf(position, move);
  [holder.held, holder.aimed] = [{ ...pick, turned: true }, cell];
  cellButton(cell).focus();
  drawPick();
}

function newGame(changes = {}) {
  if (record.moves.length || settings.setup) keepInHistory();
  report(null);
  attempt(async () => {
    const next = { ...settings, setup: "", ...changes };
    const asked = { game: next.game, opponent: next.opponent };
    const { opponents } = await ask("position", asked, showing.start());
    if (![FRIEND, ...opponents].includes(next.opponent)) next.opponent = "";
    if (!next.setup) delete next.deal;
    (await check({ ...next, hints: hintsWanted }))();
  });
}

async function check({ game, deal, setup, opponent, seat, moves = "", ply, ...wishes }) {
  const last = await ask("position", { game, deal, setup, moves, opponent, seed: randomNumber() });
  const next = {
    game,
    deal: last.deals ? String(last.deal) : undefined,
    setup: setup || last.setup,
    opponent,
    seat: seat === "second" ? seat : "first",
  };
  if (ply !== undefined && !(/^\d+$/.test(ply) && ply <= last.moves.length)) {
    throw new Error(`this link shows move ${ply}, but its game has ${last.moves.length}`);
  }
  const shown = ply ? await ask("position", question(last.moves.slice(0, ply), next)) : last;
  return () => {
    const isOffered = [FRIEND, ...last.opponents].includes(opponent);
    settings = {
      ...next,
      game: game ?? last.games[0],
      opponent: isOffered ? opponent : last.opponent,
    };
    if (opponent && !isOffered) {
      const others = last.opponents.map(opponentName).join(", ");
      report(
        `'${opponent}' doesn't play this game, so ${opponentName(last.opponent)} does. You can choose from ${others}.`,
      );
    }
    hintsWanted = Boolean(wishes.hints);
    setRecord(last, Boolean(wishes.review));
    lay(shown);
  };
}

const user = {
  ...holder.actions,
  async place(cell) {
    if (!holder.held || !movable() || position.cells[cell].arrows) return;
    report(null);
    const line = [...position.moves, moveText(position, landing(cell), cell)];
    await attempt(() => playLine(line, true));
  },
  undo() {
    if (lastOwnPly() >= 0) attempt(() => playLine(record.moves.slice(0, lastOwnPly())));
  },
  step(plies) {
    const from = heading ?? shownPly();
    const to = Math.max(0, Math.min(from + plies, record.moves.length));
    if (to !== from) showPly(to);
  },
  toggleHints() {
    hintsWanted = !hintsWanted;
    sizeTable(position, { nearSeat: userSeat(), isUsers, hinted: hintsWanted });
    keepAddress();
    attempt(loadHints);
  },
};

byId("new").onclick = () => newGame();
byId("seat").onchange = () => newGame({ seat: byId("seat").value, setup: settings.setup });
byId("game").onchange = () => newGame({ game: chosenGame() });
function changeOpponent(opponent) {
  settings.opponent = opponent;
  showPly(shownPly());
}
byId("opponent").onchange = () => changeOpponent(byId("opponent").value);
byId("level").onchange = () => changeOpponent(LEVEL + byId("level").value);
byId("start-review").onclick = () => {
  record.reviews = [];
  keepAddress();
  drawPanel();
  attempt(review);
};
byId("replay").onclick = async () => {
  const ply = plyToRetry();
  const { best } = record.reviews[ply];
  await showPly(ply);
  takeUp(best);
};

export const matchView = {
  name: "play",
  user,
  check,
  close() {
    for (const task of [showing, hinting, reviewing]) task.start();
  },
};
