// A sheet with the board, and one with the stones to cut out.
import { byId, element } from "./dom.js";
import { drawStone } from "./stone.js";

// In millimetres. The width fits both A4 and Letter.
const PAPER_WIDTH = 184;
const LARGEST_CELL = 32;

// `position` is the start of the game.
export function printGame({ columns, rows, cells, hands }, title) {
  const size = Math.min(LARGEST_CELL, Math.floor(PAPER_WIDTH / Math.max(columns, rows)));
  const drawCell = ({ name, hole }) => element("div", { class: hole ? "hole" : "" }, !hole && name);
  const drawPair = (seat, { arrows, name }) =>
    element(
      "figure",
      {},
      drawStone(seat, arrows),
      drawStone(1 - seat, arrows),
      element("figcaption", {}, name),
    );
  const drawHand = (hand, seat) => [
    element("h3", {}, seat === 0 ? "First player, with the cross" : "Second player, with the ring"),
    element("div", { class: "pairs" }, ...hand.map((stone) => drawPair(seat, stone))),
  ];
  byId("sheets").style.setProperty("--size", `${size}mm`);
  byId("sheets").replaceChildren(
    element("h2", {}, title),
    element("div", { class: "grid", "--columns": columns }, ...cells.map(drawCell)),
    element("h2", { class: "new-sheet" }, `${title}: the stones`),
    element(
      "p",
      {},
      "Cut out each pair and fold it back to back. Turn a captured stone over from left to right.",
    ),
    ...hands.flatMap(drawHand),
  );
  print();
}

addEventListener("afterprint", () => byId("sheets").replaceChildren());
