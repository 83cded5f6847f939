// Finds the largest board and stones that fit the table, with the hands above and below the board or
// beside it.
import { byId } from "./dom.js";

// In pixels, as table.css draws them.
const GAP = 6;
const CAPTION = 19;
const PLATE = { height: 24, besideHeight: 46, besideWidth: 80 };
const RIM = 0.16; // Of the tray, in cells.
const LARGEST_CELL = 150;

const observer = new ResizeObserver(fit);
let wanted = null;

// Each returns the size of a cell, and the stones in a row of each hand.
function stacked({ columns, rows, hands }, held, width, height) {
  const most = Math.max(1, Math.floor(width / (held + GAP)));
  const lines = hands.map(({ stacks }) => Math.max(1, Math.ceil(stacks / most)));
  const heights = hands.map(({ caption }, i) => lines[i] * (held + GAP + caption * CAPTION));
  const left = height - heights[0] - heights[1] - 2 * (PLATE.height + GAP);
  return {
    cell: Math.min(width / (columns + RIM), left / (rows + RIM)),
    inRow: hands.map(({ stacks }, i) => Math.ceil(stacks / lines[i])),
  };
}

function beside({ columns, rows, hands }, held, width, height) {
  // Alike, so that the hands line up.
  const caption = hands[0].caption || hands[1].caption;
  const inRow = hands.map(({ stacks }) => {
    const lines = Math.floor((height - PLATE.besideHeight) / (held + GAP + caption * CAPTION));
    return Math.ceil(stacks / Math.max(1, lines));
  });
  const widths = inRow.map((count) => Math.max(PLATE.besideWidth, count * (held + GAP)));
  const left = width - widths[0] - widths[1] - 4 * GAP;
  return { cell: Math.min(left / (columns + RIM), height / (rows + RIM)), inRow };
}

function fit() {
  const table = byId("table");
  const { clientWidth: width, clientHeight: height } = table;
  if (!wanted || width === 0) return;
  let best = null;
  for (const arrange of [stacked, beside]) {
    for (let held = 84; held >= 16; held -= 2) {
      const { cell, inRow } = arrange(wanted, held, width, height);
      const size = Math.max(8, Math.min(cell, LARGEST_CELL));
      // A stone in the hand needs to fit a finger, and else stays smaller than one on the board.
      const useful = Math.max(0.75 * size, Math.min(1.1 * size, 46));
      const score = size * Math.min(held, useful) ** 0.7 - held / 100;
      if (score > (best?.score ?? -Infinity)) best = { score, arrange, held, size, inRow };
    }
  }
  table.classList.toggle("beside", best.arrange === beside);
  table.classList.toggle("small", best.held < 40);
  table.style.setProperty("--pitch", `${Math.floor(best.size)}px`);
  table.style.setProperty("--held", `${best.held}px`);
  ["near", "far"].forEach((id, i) => {
    byId(id).style.setProperty("--in-row", String(Math.max(1, best.inRow[i])));
    byId(id).classList.toggle(
      "captioned",
      wanted.hands.some(({ caption }, j) => caption && (i === j || best.arrange === beside)),
    );
  });
}

// `hands` are the near one and the far one: { stacks, caption }.
export function fitTable(columns, rows, hands) {
  wanted = { columns, rows, hands };
  fit();
  // Once more before it is painted, as what is drawn next may change the table's size.
  observer.disconnect();
  observer.observe(byId("table"));
}
