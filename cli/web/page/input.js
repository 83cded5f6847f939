// Turns mouse, touch and keys into what the user means to do.
import {byId} from './dom.js';
import {cellButton} from './table.js';

const DRAG_DISTANCE = 8;
const STEPS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1]
};

function cellOf(node) {
  const button = node?.closest?.('.cell');
  return button ? Number(button.dataset.cell) : null;
}
const usableStone = (event) => event.target.closest('.held[aria-disabled="false"]');

// Goes over holes and stops at the rim. From elsewhere it enters the board at a free cell.
function stepOverBoard([right, down], {columns, rows}) {
  const from = cellOf(document.activeElement);
  if (from === null) return byId('board').querySelector('[aria-disabled="false"]')?.focus();
  let [x, y] = [(from % columns) + right, Math.floor(from / columns) + down];
  for (; x >= 0 && x < columns && y >= 0 && y < rows; x += right, y += down) {
    const button = cellButton(y * columns + x);
    if (button) return button.focus();
  }
}

function listenToKeys(user) {
  addEventListener('keydown', (event) => {
    const typing = event.target.matches('select, input');
    if (byId('play').hidden || typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const command = {
      r: user.turn,
      u: user.undo,
      h: user.toggleHints,
      escape: user.drop
    }[event.key.toLowerCase()];
    if (command)
      command();
    else if (/^[0-9]$/.test(event.key))
      user.pickOrTurn((Number(event.key) + 9) % 10);
    else if (event.key in STEPS)
      stepOverBoard(STEPS[event.key], user.position());
    else
      return;
    event.preventDefault();
  });
}

function followDrag(start, button, user) {
  const stone = button.firstChild;
  const cellUnder = (event) => cellOf(document.elementFromPoint(event.clientX, event.clientY));
  const dragged = () => button.classList.contains('dragged');
  button.setPointerCapture(start.pointerId);
  button.onpointermove = (event) => {
    const [x, y] = [event.clientX - start.clientX, event.clientY - start.clientY];
    if (!dragged() && Math.hypot(x, y) < DRAG_DISTANCE) return;
    if (!dragged()) user.pick(Number(button.dataset.slot));
    button.classList.add('dragged');
    stone.style.translate = `${x}px ${y}px`;
    user.aim(cellUnder(event));
  };
  button.onpointerup = button.onpointercancel = async (event) => {
    button.onpointermove = button.onpointerup = button.onpointercancel = null;
    if (!dragged()) return;
    const cell = event.type === 'pointerup' ? cellUnder(event) : null;
    if (cell !== null) await user.place(cell);
    // Only after the click that follows a drag, which must not turn the stone.
    setTimeout(() => {
      button.classList.remove('dragged');
      stone.style.translate = '';
    });
  };
}

export function listen(user) {
  const table = byId('table');
  table.onclick = (event) => {
    const stone = usableStone(event);
    if (stone && !stone.classList.contains('dragged'))
      user.pickOrTurn(Number(stone.dataset.slot));
    else if (cellOf(event.target) !== null)
      user.place(cellOf(event.target));
  };
  table.onpointerdown = (event) => {
    if (usableStone(event) && event.button === 0) followDrag(event, usableStone(event), user);
  };
  const board = byId('board');
  board.oncontextmenu = (event) => {
    event.preventDefault();
    user.turn();
  };
  board.onpointerover = (event) => user.aim(cellOf(event.target));
  board.onpointerleave = () => user.aim(null);
  board.addEventListener('focusin', (event) => {
    if (event.target.matches(':focus-visible')) user.aim(cellOf(event.target));
  });
  byId('turn').onclick = user.turn;
  byId('undo').onclick = user.undo;
  byId('hints').onclick = user.toggleHints;
  listenToKeys(user);
}
