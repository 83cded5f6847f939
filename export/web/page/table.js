// Draws the board and the hands.
import { byId, element, refill } from "./dom.js";
import { fitTable } from "./layout.js";
import { hintsByCell, moveText, stacksOf, stoneOf, wayOf } from "./moves.js";
import { longResult, resultBadge } from "./results.js";
import { describeArrows, drawAdvice, drawStone } from "./stone.js";

const FLIGHT = 260;
const FLIP = 170;
const FEW_STACKS = 10;

const calm = matchMedia("(prefers-reduced-motion: reduce)");
export const cellButton = (cell) => byId(`cell-${cell}`);
const stackButton = (position, held) => byId(`held-${held.seat}-${stoneOf(position, held).kind}`);

function drawCell(cell, index) {
  if (cell.hole) {
    return element("div", { class: "hole", role: "img", "aria-label": `${cell.name}: hole` });
  }
  return element(
    "button",
    { id: `cell-${index}`, class: "cell", "data-cell": index },
    cell.arrows
      ? drawStone(cell.owner, cell.arrows)
      : element("span", { class: "coordinate" }, cell.name),
  );
}

function drawStack(hand, seat, { kind, slots }, index) {
  if (slots.length === 0) return element("div", { class: "played" });
  const { name, arrows } = hand[slots[0]];
  return element(
    "button",
    {
      id: `held-${seat}-${kind}`,
      class: slots.length > 1 ? "held stack" : "held",
      "data-seat": seat,
      "data-slot": slots[0],
      title: name,
    },
    drawStone(seat, arrows),
    index < 10 && element("span", { class: "slot" }, index + 1),
    slots.length > 1 && element("span", { class: "copies" }, `×${slots.length}`),
    name && element("span", { class: "name" }, name),
  );
}

function drawPlayer(section, position, seat, name) {
  const toMove = !position.over && position.seat === seat;
  const hand = position.hands[seat];
  section.classList.toggle("to-move", toMove);
  refill(section, [
    element(
      "div",
      { class: "nameplate" },
      drawStone(seat),
      element("span", { class: "who" }, name),
      toMove && element("span", { class: "tag" }, "to move"),
      element("span", { class: "score", title: "Score" }, position.score[seat]),
    ),
    element(
      "div",
      { class: "hand", role: "group", "aria-label": name },
      ...stacksOf(hand).map((stack, index) => drawStack(hand, seat, stack, index)),
    ),
  ]);
}

// The stone flies in from `origin`, then each stone that it captures flips over.
function animateMove(position, origin) {
  const { cell, captured } = position.last;
  const target = cellButton(cell);
  const box = target.getBoundingClientRect();
  const x = origin.x + origin.width / 2 - box.x - box.width / 2;
  const y = origin.y + origin.height / 2 - box.y - box.height / 2;
  const start = { translate: `${x}px ${y}px`, scale: origin.width / box.width, offset: 0 };
  target.classList.add("arriving");
  target.firstElementChild.animate([start], { duration: FLIGHT, easing: "ease-out" }).onfinish =
    () => target.classList.remove("arriving");

  for (const index of captured) {
    const { owner, arrows } = position.cells[index];
    const edgeOn = {
      transform: Math.abs(index - cell) === 1 ? "scale(0, 1.15)" : "scale(1.15, 0)",
    };
    const before = drawStone(1 - owner, arrows);
    const after = cellButton(index).firstElementChild;
    after.after(before);
    const closing = { delay: FLIGHT, duration: FLIP, easing: "ease-in" };
    const opening = { delay: FLIGHT + FLIP, duration: FLIP, easing: "ease-out" };
    before.animate([edgeOn], { ...closing, fill: "forwards" }).onfinish = () => before.remove();
    after.animate([{ ...edgeOn, offset: 0 }], { ...opening, fill: "backwards" });
  }
}

// How long the last move takes to watch.
export function animationTime(position) {
  if (calm.matches || !position.last) return 0;
  return FLIGHT + (position.last.captured.length ? 2 * FLIP : 0) + 300;
}

// A stone's name or hint goes under it, where it hides no arrow. A hand of few stacks keeps that
// room free, so that asking for hints moves nothing.
export function sizeTable(position, { nearSeat, isUsers, hinted }) {
  const needs = (seat) => {
    const hand = position.hands[seat];
    const stacks = stacksOf(hand).length;
    const hasHints = isUsers(seat) && (hinted || stacks <= FEW_STACKS);
    return { stacks, caption: hasHints || hand.some(({ name }) => name) };
  };
  fitTable(position.columns, position.rows, [needs(nearSeat), needs(1 - nearSeat)]);
}

// `names` are by seat. With `animated`, the table still shows the position one move earlier.
export function drawTable(
  position,
  { nearSeat, names, isUsers, hinted = false, animated = false },
) {
  const moved = { seat: 1 - position.seat, ...position.last };
  const source = animated && !calm.matches ? stackButton(position, moved) : null;
  const origin = source?.firstElementChild.getBoundingClientRect();
  const board = byId("board");
  board.style.setProperty("--columns", position.columns);
  board.style.setProperty("--rows", position.rows);
  refill(board, position.cells.map(drawCell));
  drawPlayer(byId("near"), position, nearSeat, names[nearSeat]);
  drawPlayer(byId("far"), position, 1 - nearSeat, names[1 - nearSeat]);
  sizeTable(position, { nearSeat, isUsers, hinted });
  if (position.last) cellButton(position.last.cell).classList.add("latest");
  if (origin) animateMove(position, origin);
}

// Returns the pick in its next turn.
export function turnPick(position, pick) {
  const { ways } = stoneOf(position, pick);
  const turn = (pick.turn + 1) % ways.length;
  const degrees = (ways[turn].degrees - ways[pick.turn].degrees + 360) % 360;
  if (!calm.matches) {
    const before = { rotate: `${-degrees}deg`, offset: 0 };
    stackButton(position, pick).firstElementChild.animate([before], {
      duration: 160,
      easing: "ease-out",
    });
  }
  return { ...pick, turn, turned: true };
}

function markButton(button, { label, usable, hint, exact, withWord = false }) {
  button.querySelector(".result")?.remove();
  if (hint) button.append(resultBadge(hint.margin, exact, withWord));
  button.setAttribute("aria-label", hint ? `${label}; ${longResult(hint.margin, exact)}` : label);
  button.setAttribute("aria-disabled", !usable);
}

function markHand(position, seat, { usable, pick, hints }) {
  stacksOf(position.hands[seat]).forEach(({ slots }, index) => {
    if (slots.length === 0) return;
    const held = { seat, slot: slots[0] };
    const [button, { name, ways }] = [stackButton(position, held), stoneOf(position, held)];
    const picked = usable && pick?.seat === seat && pick.slot === held.slot;
    const { arrows } = ways[picked ? pick.turn : 0];
    const copies = slots.length > 1 ? `, ${slots.length} of them` : "";
    const label = `Stone ${index + 1}${name && ` (${name})`}, ${describeArrows(arrows)}${copies}`;
    const hint = usable && hints?.moves.find((each) => each.pick.slot === held.slot);
    button.firstElementChild.replaceChildren(...drawStone(seat, arrows).childNodes);
    button.setAttribute("aria-pressed", String(picked));
    button.tabIndex = usable ? 0 : -1;
    markButton(button, { label, usable, hint, exact: hints?.exact });
  });
}

// Shows the pick and the hints, and leaves a move's animation running. `movers` are the seats whose
// stones the user may pick.
export function markTable(position, { names, movers, pick, hints = null, anyCell = false }) {
  for (const seat of [0, 1])
    markHand(position, seat, { usable: movers.includes(seat), pick, hints });
  byId("turn").disabled = !pick || stoneOf(position, pick).ways.length === 1;
  const best = hintsByCell(hints, pick);
  position.cells.forEach((cell, index) => {
    if (cell.hole) return;
    const [button, hint] = [cellButton(index), best.get(index)];
    const content = cell.arrows ? `${names[cell.owner]}, ${describeArrows(cell.arrows)}` : "empty";
    button.querySelector(".advised")?.remove();
    if (hint && pick && stoneOf(position, pick).ways.length > 1) {
      button.append(drawAdvice(wayOf(position, hint.pick).arrows));
    }
    const usable = anyCell || (movers.length > 0 && !cell.arrows);
    markButton(button, {
      label: `${cell.name}: ${content}`,
      usable,
      hint,
      exact: hints?.exact,
      withWord: !pick,
    });
  });
}

// Shows the pick on `cell`, with what it would capture there.
export function previewMove(position, pick, cell) {
  byId("board").querySelector(".ghost")?.remove();
  const shown = pick && cell !== null && !position.cells[cell].arrows;
  const captured = (shown && position.captures[moveText(position, pick, cell)]) || [];
  for (const index of position.cells.keys()) {
    cellButton(index)?.classList.toggle("threatened", captured.includes(index));
  }
  if (shown)
    cellButton(cell).firstElementChild.after(
      drawStone(pick.seat, wayOf(position, pick).arrows, "ghost"),
    );
}

// Shows what should have been played in place of the last move: { pick, cell }, or null.
export function markBetterMove(position, better) {
  byId("board").querySelector(".better")?.remove();
  if (!better) return;
  const { arrows } = wayOf(position, better.pick);
  const place = position.cells[better.cell].arrows ? "better aside" : "better";
  cellButton(better.cell).append(
    element(
      "span",
      { class: place, title: "The better move" },
      drawStone(better.pick.seat, arrows),
    ),
  );
}
