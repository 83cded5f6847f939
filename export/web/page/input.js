// Turns mouse, touch and keys into what the user means to do.
import { byId, targetOf } from "./dom.js";
import { stacksOf } from "./moves.js";
import { cellButton, turnPick } from "./table.js";

const DRAG_DISTANCE = 8;
const STEPS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

const PLIES = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -Infinity, ArrowDown: Infinity };

function cellOf(node) {
  const button = node?.closest?.(".cell");
  return button ? Number(button.dataset.cell) : null;
}
const heldBy = ({ dataset }) => ({ seat: Number(dataset.seat), slot: Number(dataset.slot) });
const usableStone = (event) => event.target.closest('.held[aria-disabled="false"]');

// Goes over holes and stops at the rim. From elsewhere it enters the board at a free cell.
function stepOverBoard([right, down], { columns, rows }) {
  const from = cellOf(document.activeElement);
  const free = /** @type {HTMLElement} */ (byId("board").querySelector('[aria-disabled="false"]'));
  if (from === null) return free?.focus();
  let [x, y] = [(from % columns) + right, Math.floor(from / columns) + down];
  for (; x >= 0 && x < columns && y >= 0 && y < rows; x += right, y += down) {
    const button = cellButton(y * columns + x);
    if (button) return button.focus();
  }
}

// The arrow keys go over the board while a stone is held, and else through the game.
function commandOf(key, user) {
  if (/^[0-9]$/.test(key)) return () => user.pickStack((Number(key) + 9) % 10);
  if (key in STEPS && user.holds()) return () => stepOverBoard(STEPS[key], user.position());
  if (key in PLIES) return () => user.step(PLIES[key]);
  return { r: user.turn, u: user.undo, h: user.toggleHints, escape: user.drop }[key.toLowerCase()];
}

function listenToKeys(current) {
  addEventListener("keydown", (event) => {
    const typing = targetOf(event).matches("select, input");
    if (!current() || typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const command = commandOf(event.key, current());
    if (!command) return;
    command();
    event.preventDefault();
  });
}

function followDrag(start, button, user) {
  const stone = button.firstChild;
  const cellUnder = (event) => cellOf(document.elementFromPoint(event.clientX, event.clientY));
  const dragged = () => button.classList.contains("dragged");
  button.setPointerCapture(start.pointerId);
  button.onpointermove = (event) => {
    const [x, y] = [event.clientX - start.clientX, event.clientY - start.clientY];
    if (!dragged() && Math.hypot(x, y) < DRAG_DISTANCE) return;
    if (!dragged()) user.pick(heldBy(button));
    button.classList.add("dragged");
    stone.style.translate = `${x}px ${y}px`;
    user.aim(cellUnder(event));
  };
  button.onpointerup = button.onpointercancel = async (event) => {
    button.onpointermove = button.onpointerup = button.onpointercancel = null;
    if (!dragged()) return;
    const cell = event.type === "pointerup" ? cellUnder(event) : null;
    if (cell !== null) await user.place(cell);
    // Only after the click that follows a drag, which must not turn the stone.
    setTimeout(() => {
      button.classList.remove("dragged");
      stone.style.translate = "";
    });
  };
}

// `current()` is what takes the user's actions in the view on show, if that has a table.
export function listen(current) {
  const table = byId("table");
  table.onclick = (event) => {
    const [stone, cell] = [usableStone(event), cellOf(event.target)];
    if (stone && !stone.classList.contains("dragged")) current().pickOrTurn(heldBy(stone));
    else if (cell !== null) current().place(cell);
  };
  table.onpointerdown = (event) => {
    if (usableStone(event) && event.button === 0) followDrag(event, usableStone(event), current());
  };
  const board = byId("board");
  board.oncontextmenu = (event) => {
    event.preventDefault();
    current().turn();
  };
  board.onpointerover = (event) => current()?.aim(cellOf(event.target));
  board.onpointerleave = () => current()?.aim(null);
  board.addEventListener("focusin", (event) => {
    if (targetOf(event).matches(":focus-visible")) current().aim(cellOf(event.target));
  });
  byId("turn").onclick = () => current().turn();
  byId("undo").onclick = () => current().undo();
  byId("hints").onclick = () => current().toggleHints();
  byId("back").onclick = () => current().step(-1);
  byId("forward").onclick = () => current().step(1);
  listenToKeys(current);
}

// The part of those actions that is about the stone in the user's fingers. `table` has position(),
// movers(), redraw() and preview().
export class Holder {
  held = null;
  aimed = null; // The cell under the pointer or the keyboard's focus.

  constructor(table) {
    const position = table.position;
    const hold = (pick) => {
      this.held = pick;
      table.redraw();
    };
    const isHeld = ({ seat, slot }) => this.held?.seat === seat && this.held.slot === slot;
    const pick = (stone) => {
      if (table.movers().includes(stone.seat) && !isHeld(stone)) hold({ ...stone, turn: 0 });
    };
    const turn = () => this.held && hold(turnPick(position(), this.held));
    const pickOrTurn = (stone) => (isHeld(stone) ? turn() : pick(stone));
    this.actions = {
      position,
      pick,
      turn,
      pickOrTurn,
      holds: () => this.held !== null,
      drop: () => hold(null),
      pickStack(index) {
        const { seat, hands } = position();
        const slot = stacksOf(hands[seat])[index]?.slots[0];
        if (slot !== undefined) pickOrTurn({ seat, slot });
      },
      aim: (cell) => {
        this.aimed = cell;
        table.preview();
      },
    };
  }
}
