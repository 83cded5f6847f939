// The editor changes a game file, held as its JSON. The server checks it and judges it.
import {addressOf, writeAddress} from './address.js';
import {ask, Latest, pause, Refusal} from './api.js';
import {attempt, byId, element, fillSelect, refill} from './dom.js';
import {drawStone, SIDES} from './stone.js';
import {drawRefusal, drawVerdict, drawWaiting} from './verdict.js';

const HOLE = 'x';
const CELL = '.';
const MOST_CELLS_A_SIDE = 8;
const MOST_ARROWS = 15;
const RULES = ['rotation', 'score', 'stone_rule'];
const STANDARD_SET = [[1, 0, 0, 0], [1, 0, 1, 0], [2, 1, 0, 0], [1, 1, 1, 1], [2, 1, 1, 1]];

const checking = new Latest();
const editor = 1 + Math.floor(Math.random() * 2 ** 31);  // Tells the server whose verdicts to drop.
let design = null;
let hands = [];  // Lists of { name, arrows }: none if dealt, one if shared, else two.
let fileText = '';

const standardSet = () => STANDARD_SET.map((arrows) => ({name: '', arrows: [...arrows]}));

function take(game) {
  design = game;
  const named = (list) =>
      list.map((stone) => (Array.isArray(stone) ? {name: '', arrows: stone} : stone));
  const {stones} = game;
  if (stones === 'random')
    hands = [];
  else
    hands = (Array.isArray(stones) ? [stones] : [stones.first, stones.second]).map(named);
}

function gameFile() {
  const [first, second] =
      hands.map((hand) => hand.map((stone) => (stone.name ? stone : stone.arrows)));
  return {...design, stones: second ? {first, second} : first ?? 'random'};
}

// The message names the stone, as it does on the command line.
function markFault(message) {
  const number = message.match(/^stone (\d+)/)?.[1];
  byId(`draft-${message.includes('of the second player') ? 1 : 0}-${number - 1}`)
      ?.classList.add('at-fault');
}

async function check() {
  const signal = checking.start();
  const game = gameFile();
  byId('play-design').disabled = byId('download').disabled = true;
  try {
    fileText = (await ask('game', {game}, signal)).file;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    markFault(error.message);
    return drawRefusal('This design breaks a rule', error.message);
  }
  // The address keeps the last design that can be played.
  writeAddress({view: 'design', game});
  byId('to-design').href = location.hash;
  byId('play-design').disabled = byId('download').disabled = false;
  drawWaiting();
  // Judging takes seconds, so it waits for a break in the clicking.
  await pause(400, signal);
  drawVerdict(await ask('verdict', {game, editor}, signal));
}

// An event handler that makes a change and shows what it does.
const editing = (change) => (event) => {
  change(event.target.value);
  draw();
  attempt(check);
};

function drawCells() {
  const {board} = design;
  byId('cells').style.setProperty('--columns', board[0].length);
  byId('cells').style.setProperty('--rows', board.length);
  refill(byId('cells'), board.flatMap((row, y) => [...row].map((cell, x) => {
    const name = `${'abcdefgh'[x]}${y + 1}`;
    const onclick = editing(() => {
      board[y] = row.slice(0, x) + (cell === HOLE ? CELL : HOLE) + row.slice(x + 1);
    });
    const state = {class: cell === HOLE ? 'hole' : '', 'aria-pressed': cell === HOLE};
    return element(
        'button', {id: `edit-${name}`, 'aria-label': `Hole at ${name}`, ...state, onclick}, name);
  })));
}

function drawDraft(stone, seat, slot) {
  const id = `draft-${seat}-${slot}`;
  const button = (side, step) => element(
      'button', {
        id: `${id}-${step > 0 ? 'more' : 'fewer'}-${SIDES[side]}`,
        class: `${step > 0 ? 'more' : 'fewer'} ${SIDES[side]}`,
        '--side': side,
        'aria-label': `Stone ${slot + 1}, ${stone.arrows[side]} ${SIDES[side]}: ${
            step > 0 ? 'add' : 'remove'} an arrow`,
        disabled: stone.arrows[side] === (step > 0 ? MOST_ARROWS : 0),
        onclick: editing(() => (stone.arrows[side] += step)),
      },
      step < 0 && '−');
  const name = element('input', {
    value: stone.name,
    placeholder: 'Name',
    'aria-label': `Name of stone ${slot + 1}`,
    oninput(event) {
      stone.name = event.target.value;
      attempt(check);
    },
  });
  const remove = {
    'aria-label': `Remove stone ${slot + 1}`,
    onclick: editing(() => hands[seat].splice(slot, 1))
  };
  return element(
      'div',
      {id, class: 'draft'},
      element(
          'div', {class: 'caption'}, element('b', {}, slot + 1), name,
          element('button', remove, '✕')),
      element(
          'div', {class: 'carver'}, drawStone(seat, stone.arrows),
          ...SIDES.flatMap((_, side) => [button(side, 1), button(side, -1)])),
  );
}

function drawHand(hand, seat) {
  const official = design.stone_rule === 'official';
  const onclick = editing(() => hand.push(...standardSet().slice(0, official ? undefined : 1)));
  return [
    hands.length > 1 && element('h3', {}, seat === 0 ? 'First player' : 'Second player'),
    element(
        'div', {class: 'drafts'}, ...hand.map((stone, slot) => drawDraft(stone, seat, slot)),
        element('button', {id: `add-${seat}`, onclick}, official ? 'Add a set' : 'Add a stone')),
  ];
}

function draw() {
  drawCells();
  refill(byId('stones'), hands.flatMap(drawHand));
  byId('columns').value = design.board[0].length;
  byId('rows').value = design.board.length;
  byId('hands').value = ['random', 'same', 'apart'][hands.length];
  for (const rule of RULES) byId(rule).value = design[rule];
}

function resize(columns, rows) {
  design.board = Array.from(
      {length: rows}, (_, y) => (design.board[y] ?? '').padEnd(columns, CELL).slice(0, columns));
}

function download() {
  const href = URL.createObjectURL(new Blob([fileText], {type: 'text/yaml'}));
  element('a', {href, download: 'design.yaml'}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function load(file) {
  try {
    take((await ask('load', file, checking.start())).game);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return drawRefusal(`${file.name} can't be loaded`, error.message);
  }
  draw();
  await check();
}

const sizes = Array.from({length: MOST_CELLS_A_SIDE}, (_, index) => [index + 1, index + 1]);
for (const id of ['columns', 'rows']) {
  fillSelect(byId(id), sizes);
  byId(id).onchange =
      editing(() => resize(Number(byId('columns').value), Number(byId('rows').value)));
}
for (const rule of RULES) byId(rule).onchange = editing((value) => (design[rule] = value));
byId('hands').onchange = editing((kind) => {
  const first = hands[0] ?? standardSet();
  hands = {random: [], same: [first], apart: [first, structuredClone(first)]}[kind];
});
byId('play-design').onclick = () => (location.hash = addressOf({game: gameFile()}));
byId('download').onclick = download;
byId('load').onclick = () => byId('file').click();
byId('file').onchange = (event) => {
  const [file] = event.target.files;
  event.target.value = '';  // Else choosing the same file again would do nothing.
  if (file) attempt(() => load(file));
};

export async function openEditor({game}) {
  take((await ask('game', {game}, checking.start())).game);
  byId('design').hidden = false;
  draw();
  await check();
}

export function closeEditor() {
  checking.start();
  byId('design').hidden = true;
}
