// Draws the board and the hands. A pick is the stone that the user holds: { slot, turn }, where
// `turn` counts through the ways that the server lists for that stone.
import {byId, element, refill} from './dom.js';
import {longResult, resultBadge} from './results.js';
import {describeArrows, drawStone} from './stone.js';

const FLIGHT = 260;
const FLIP = 170;

const calm = matchMedia('(prefers-reduced-motion: reduce)');
export const cellButton = (cell) => byId(`cell-${cell}`);
export const heldButton = (seat, slot) => byId(`held-${seat}-${slot}`);
const wayOf = (position, pick) => position.hands[position.seat][pick.slot].ways[pick.turn];

export const moveText = (position, pick, cell) =>
    `${pick.slot + 1}@${position.cells[cell].name}${wayOf(position, pick).suffix}`;

// The other way round: the pick and the cell of a legal move.
export function partsOf(position, move) {
  const [, number, name, suffix] = move.match(/^(\d+)@([a-z]\d)(.*)$/);
  const slot = number - 1;
  const turn = position.hands[position.seat][slot].ways.findIndex((way) => way.suffix === suffix);
  return {pick: {slot, turn}, cell: position.cells.findIndex((cell) => cell.name === name)};
}

function drawCell(cell, index) {
  if (cell.hole)
    return element('div', {class: 'hole', role: 'img', 'aria-label': `${cell.name}: hole`});
  return element(
      'button',
      {id: `cell-${index}`, class: 'cell', 'data-cell': index},
      cell.arrows ? drawStone(cell.owner, cell.arrows) :
                    element('span', {class: 'coordinate'}, cell.name),
  );
}

function drawPlayer(section, position, seat, name) {
  const toMove = !position.over && position.seat === seat;
  const stones = position.hands[seat].map(
      (stone, slot) => stone.played ?
          element('div', {class: 'played'}) :
          element(
              'button',
              {id: `held-${seat}-${slot}`, class: 'held', 'data-slot': slot, title: stone.name},
              drawStone(seat, stone.ways[0].arrows),
              element('span', {class: 'slot'}, slot + 1),
              stone.name && element('span', {class: 'name'}, stone.name),
              ),
  );
  section.classList.toggle('to-move', toMove);
  refill(section, [
    element(
        'div',
        {class: 'nameplate'},
        drawStone(seat),
        name,
        toMove && element('span', {class: 'tag'}, 'to move'),
        element('span', {class: 'score', title: 'Score'}, position.score[seat]),
        ),
    element(
        'div', {class: stones.length > 6 ? 'hand many' : 'hand', role: 'group', 'aria-label': name},
        ...stones),
  ]);
}

// The stone flies in from `origin`, then each stone that it captures flips over.
function animateMove(position, origin) {
  const {cell, captured} = position.last;
  const target = cellButton(cell);
  const box = target.getBoundingClientRect();
  const translate = `${origin.x + origin.width / 2 - box.x - box.width / 2}px ${
      origin.y + origin.height / 2 - box.y - box.height / 2}px`;
  target.classList.add('arriving');
  target.firstChild
      .animate([{translate, scale: origin.width / box.width, offset: 0}], {
        duration: FLIGHT,
        easing: 'ease-out',
      })
      .onfinish = () => target.classList.remove('arriving');

  for (const index of captured) {
    const {owner, arrows} = position.cells[index];
    const edgeOn = {transform: Math.abs(index - cell) === 1 ? 'scale(0, 1.15)' : 'scale(1.15, 0)'};
    const before = drawStone(1 - owner, arrows);
    const after = cellButton(index).firstChild;
    after.after(before);
    before.animate([edgeOn], {delay: FLIGHT, duration: FLIP, easing: 'ease-in', fill: 'forwards'})
        .onfinish = () => before.remove();
    after.animate([{...edgeOn, offset: 0}], {
      delay: FLIGHT + FLIP,
      duration: FLIP,
      easing: 'ease-out',
      fill: 'backwards',
    });
  }
}

// How long the last move takes to watch.
export function animationTime(position) {
  if (calm.matches || !position.last) return 0;
  return FLIGHT + (position.last.captured.length ? 2 * FLIP : 0) + 300;
}

// `names` are by seat. With `animated`, the table still shows the position one move earlier.
export function drawTable(position, {nearSeat, names, animated}) {
  const moved = animated && !calm.matches && heldButton(1 - position.seat, position.last.slot);
  const origin = moved && moved.firstChild.getBoundingClientRect();
  const board = byId('board');
  board.style.setProperty('--columns', position.columns);
  board.style.setProperty('--rows', position.rows);
  refill(board, position.cells.map(drawCell));
  drawPlayer(byId('near'), position, nearSeat, names[nearSeat]);
  drawPlayer(byId('far'), position, 1 - nearSeat, names[1 - nearSeat]);
  if (position.last) cellButton(position.last.cell).classList.add('latest');
  if (origin) animateMove(position, origin);
}

export function animateTurn(position, pick) {
  const {ways} = position.hands[position.seat][pick.slot];
  const from = ways.at(pick.turn - 1).degrees;
  if (calm.matches) return;
  heldButton(position.seat, pick.slot)
      .firstChild.animate(
          [{rotate: `${- ((ways[pick.turn].degrees - from + 360) % 360 || 90)}deg`, offset: 0}],
          {duration: 160, easing: 'ease-out'},
      );
}

// Hints come best first, so the first that fits is the best that fits.
function bestHints(position, hints, pick) {
  const best = {bySlot: new Map(), byCell: new Map()};
  for (const {move, margin} of hints?.moves ?? []) {
    const parts = partsOf(position, move);
    const fits = !pick || (parts.pick.slot === pick.slot && parts.pick.turn === pick.turn);
    if (!best.bySlot.has(parts.pick.slot)) best.bySlot.set(parts.pick.slot, margin);
    if (fits && !best.byCell.has(parts.cell)) best.byCell.set(parts.cell, margin);
  }
  return best;
}

function markButton(button, {label, usable, margin, exact, withWord}) {
  const hinted = margin !== undefined;
  button.querySelector('.result')?.remove();
  if (hinted) button.append(resultBadge(margin, exact, withWord));
  button.setAttribute('aria-label', hinted ? `${label}; ${longResult(margin, exact)}` : label);
  button.setAttribute('aria-disabled', !usable);
}

// Shows the pick and the hints, and leaves a move's animation running.
export function markTable(position, {names, movable, pick, hints}) {
  const best = bestHints(position, hints, pick);
  const exact = hints?.exact;
  position.hands.forEach((hand, seat) => hand.forEach((stone, slot) => {
    if (stone.played) return;
    const button = heldButton(seat, slot);
    const usable = movable && seat === position.seat;
    const picked = usable && pick?.slot === slot;
    const {arrows} = stone.ways[picked ? pick.turn : 0];
    const label = `Stone ${slot + 1}${stone.name && ` (${stone.name})`}, ${describeArrows(arrows)}`;
    button.firstChild.replaceChildren(...drawStone(seat, arrows).childNodes);
    button.setAttribute('aria-pressed', picked);
    button.tabIndex = usable ? 0 : -1;
    markButton(button, {label, usable, exact, margin: usable ? best.bySlot.get(slot) : undefined});
  }));
  position.cells.forEach((cell, index) => {
    if (cell.hole) return;
    const content = cell.arrows ? `${names[cell.owner]}, ${describeArrows(cell.arrows)}` : 'empty';
    markButton(cellButton(index), {
      label: `${cell.name}: ${content}`,
      usable: movable && !cell.arrows,
      margin: best.byCell.get(index),
      exact,
      withWord: true,
    });
  });
}

// Shows the pick on `cell`, with what it would capture there.
export function previewMove(position, pick, cell) {
  byId('board').querySelector('.ghost')?.remove();
  const shown = pick && cell !== null && !position.cells[cell].arrows;
  const captured = (shown && position.captures[moveText(position, pick, cell)]) || [];
  position.cells.forEach(
      (_, index) => cellButton(index)?.classList.toggle('threatened', captured.includes(index)));
  if (shown)
    cellButton(cell).firstChild.after(
        drawStone(position.seat, wayOf(position, pick).arrows, 'ghost'));
}
