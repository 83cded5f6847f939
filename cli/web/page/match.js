// One game at the table: what has been played, and what happens next.
import {addressOf, writeAddress} from './address.js';
import {ask, Latest, pause} from './api.js';
import {attempt, byId, capitalised, fillSelect} from './dom.js';
import {listen} from './input.js';
import {drawBestMoves, drawRecord, drawStatus} from './panel.js';
import {animateTurn, animationTime, cellButton, drawTable, markTable, moveText, partsOf, previewMove} from './table.js';

const NOBODY = 'nobody';  // The opponent when the user enters both sides' moves.
const DESIGN = 'design';  // In the list of games, the one that the address spells out.

const showing = new Latest();
const hinting = new Latest();
const reviewing = new Latest();

let settings = null;  // game, deal, opponent and seat, as the address has them.
let moves = [];
let position = null;  // The one on the table. It may be earlier than the last move.
let waiting = false;  // The table is about to change, so it takes no move.
let pick = null;
let aimed = null;  // The cell under the pointer or the keyboard's focus.
let hintsWanted = false;
let hints = null;
let end = null;  // The final position, once the game is over.
let reviews = [];

const randomNumber = () => Math.floor(Math.random() * 2 ** 31);
const userSeat = () => (settings.seat === 'second' ? 1 : 0);
const isUsers = (seat) => settings.opponent === NOBODY || seat === userSeat();
const movable = () => !waiting && !position.over && isUsers(position.seat);
const lookingBack = () => position.moves.length < moves.length;
const question = (line) => ({game: settings.game, deal: settings.deal || 0, moves: line.join(' ')});
const opponentName = (name) => (name === 'bot' ? 'Trained bot' : capitalised(name));

function names() {
  if (settings.opponent === NOBODY) return ['First player', 'Second player'];
  return [0, 1].map((seat) => (isUsers(seat) ? 'You' : opponentName(settings.opponent)));
}

function drawPick() {
  const view = {names: names(), movable: movable(), pick, hints, lookingBack: lookingBack()};
  markTable(position, view);
  previewMove(position, pick, aimed);
  drawStatus(position, view);
  byId('turn').disabled = !pick || position.hands[position.seat][pick.slot].ways.length === 1;
}

function drawPanel() {
  drawBestMoves(position, {wanted: hintsWanted && movable(), hints, onChoose: takeUp});
  drawRecord({
    moves,
    end,
    reviews,
    isUsers,
    shown: position.moves.length,
    names: names(),
    onShow: (ply) => attempt(() => show(moves.slice(0, ply))),
    onReplay: (ply, best) => attempt(async () => {
      await show(moves.slice(0, ply));
      hintsWanted = true;
      takeUp(best);
      await loadHints();
    }),
  });
  byId('hints').setAttribute('aria-pressed', hintsWanted);
  byId('undo').disabled = lastOwnPly() < 0;
  byId('new').classList.toggle('primary', position.over);
}

function drawSettings() {
  const opponents = position.opponents.map((name) => [name, opponentName(name)]);
  fillSelect(
      byId('opponent'), [...opponents, [NOBODY, 'Nobody: enter both sides']], settings.opponent);
  byId('seat').value = settings.seat;
  const designed = typeof settings.game === 'object';
  const games = position.games.map((name) => [name, capitalised(name.replaceAll('-', ' '))]);
  fillSelect(
      byId('game'), designed ? [[DESIGN, 'Your design'], ...games] : games,
      designed ? DESIGN : settings.game);
}

function keepAddress() {
  writeAddress({...settings, moves: position.moves.join(' ')});
  byId('to-play').href = location.hash;
  byId('to-design').href = addressOf({view: 'design', game: settings.game});
}

async function loadHints() {
  const signal = hinting.start();
  hints = null;
  drawPanel();
  drawPick();
  if (!hintsWanted || !movable()) return;
  hints = await ask('hints', question(position.moves), signal);
  drawPanel();
  drawPick();
}

// From the last move back, because late positions are the quick and exact ones.
async function review() {
  const signal = reviewing.start();
  for (let ply = moves.length - 1; ply >= 0; --ply) {
    reviews[ply] = await ask('review', question(moves.slice(0, ply + 1)), signal);
    drawPanel();
  }
}

// Puts the position after `line` on the table. With `kept` it becomes the game's record.
async function show(line, {kept = false, animated = false} = {}) {
  const signal = showing.start();
  hinting.start();
  waiting = true;
  position = await ask('position', question(line), signal);
  settings.game ??= position.games[0];
  if (![NOBODY, ...position.opponents].includes(settings.opponent))
    settings.opponent = position.opponent;
  if (kept) {
    reviewing.start();
    [moves, end, reviews] = [position.moves, position.over ? position : null, []];
  }
  [waiting, pick, aimed] = [false, null, null];
  byId('play').hidden = false;
  drawTable(position, {nearSeat: userSeat(), names: names(), animated});
  drawSettings();
  keepAddress();
  attempt(loadHints);
  if (kept && end) attempt(review);
  if (position.over || isUsers(position.seat) || lookingBack()) return;

  const [reply] = await Promise.all([
    ask('move', {...question(moves), opponent: settings.opponent, seed: randomNumber()}, signal),
    pause(animationTime(position), signal),
  ]);
  await show([...moves, reply.move], {kept: true, animated: true});
}

function lastOwnPly() {
  return position.moves.findLastIndex((_, ply) => isUsers(ply % 2));
}

// Picks a move's stone, turned as it needs, and leaves the placing to the user.
function takeUp(move) {
  if (!movable()) return;
  ({pick, cell: aimed} = partsOf(position, move));
  cellButton(aimed).focus();
  drawPick();
}

function newGame(changes = {}) {
  // The Back button then returns to the game that this one replaces.
  if (moves.length) history.pushState(null, '', location.hash);
  attempt(async () => {
    const signal = showing.start();
    const next = {...settings, ...changes};
    const {deals} = await ask('position', {game: next.game}, signal);
    settings = {...next, deal: deals ? randomNumber() : 0};
    await show([], {kept: true});
  });
}

const user = {
  position: () => position,
  pick(slot) {
    const stone = position.hands[position.seat][slot];
    if (!movable() || !stone || stone.played || pick?.slot === slot) return;
    pick = {slot, turn: 0};
    drawPick();
  },
  pickOrTurn: (slot) => (pick?.slot === slot ? user.turn() : user.pick(slot)),
  turn() {
    if (!pick || !movable() || byId('turn').disabled) return;
    pick.turn = (pick.turn + 1) % position.hands[position.seat][pick.slot].ways.length;
    drawPick();
    animateTurn(position, pick);
  },
  drop() {
    pick = null;
    drawPick();
  },
  aim(cell) {
    aimed = cell;
    previewMove(position, pick, aimed);
  },
  async place(cell) {
    if (!pick || !movable() || position.cells[cell].arrows) return;
    const line = [...position.moves, moveText(position, pick, cell)];
    await attempt(() => show(line, {kept: true, animated: true}));
  },
  undo() {
    if (lastOwnPly() >= 0) attempt(() => show(moves.slice(0, lastOwnPly()), {kept: true}));
  },
  toggleHints() {
    hintsWanted = !hintsWanted;
    attempt(loadHints);
  },
};

listen(user);
byId('new').onclick = () => newGame();
byId('seat').onchange = (event) => newGame({seat: event.target.value});
byId('game').onchange = (event) => newGame({game: event.target.value});
byId('opponent').onchange = (event) => {
  settings.opponent = event.target.value;
  attempt(() => show(moves, {kept: true}));
};

export async function openMatch({game, deal, opponent, seat, moves: line}) {
  settings = {game, deal, opponent, seat: seat === 'second' ? seat : 'first'};
  await show([line ?? ''], {kept: true});
}

export function closeMatch() {
  for (const task of [showing, hinting, reviewing]) task.start();
  byId('play').hidden = true;
}
