// Between the text of a move and what the user holds. A pick is { seat, slot, turn }, where `turn`
// counts through the ways that the engine lists for that stone.

export const stoneOf = (position, { seat, slot }) => position.hands[seat][slot];
export const wayOf = (position, pick) => stoneOf(position, pick).ways[pick.turn];

export const moveText = (position, pick, cell) =>
  `${pick.slot + 1}@${position.cells[cell].name}${wayOf(position, pick).suffix}`;

// The other way round: the pick and the cell of a legal move.
export function partsOf(position, move, seat = position.seat) {
  const [, number, name, suffix] = move.match(/^(\d+)@([a-z]\d)(.*)$/);
  const slot = number - 1;
  const turn = position.hands[seat][slot].ways.findIndex((way) => way.suffix === suffix);
  return {
    pick: { seat, slot, turn },
    cell: position.cells.findIndex((cell) => cell.name === name),
  };
}

// Equal stones, each stack with the slots that are left in it. Its first is on top.
export function stacksOf(hand) {
  const kinds = [...new Set(hand.map(({ kind }) => kind))];
  const left = (kind) =>
    [...hand.keys()].filter((slot) => hand[slot].kind === kind && !hand[slot].played);
  return kinds.map((kind) => ({ kind, slots: left(kind) }));
}

// The engine's hints for the stones on top, the best first, each with its pick and its cell.
export function hintsForStacks(position, { exact, moves }) {
  const tops = stacksOf(position.hands[position.seat]).map(({ slots }) => slots[0]);
  const parted = moves.map((hint) => ({ ...hint, ...partsOf(position, hint.move) }));
  return { exact, moves: parted.filter(({ pick }) => tops.includes(pick.slot)) };
}

// By cell, the best hint for the picked stone: in any turn, until the user has turned it.
export function hintsByCell(hints, pick) {
  const best = new Map();
  for (const hint of hints?.moves ?? []) {
    const turnFits = !pick?.turned || hint.pick.turn === pick.turn;
    const fits = !pick || (hint.pick.slot === pick.slot && turnFits);
    if (fits && !best.has(hint.cell)) best.set(hint.cell, hint);
  }
  return best;
}
