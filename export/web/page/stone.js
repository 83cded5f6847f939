import { shape } from "./dom.js";

export const SIDES = ["north", "east", "south", "west"];
const MOST_DRAWN = 5; // A stone with more on some side shows numbers.

function numberOn(count, side) {
  const [x, y] = [
    [0, -29],
    [30, 0],
    [0, 29],
    [-30, 0],
  ][side];
  return shape("text", { x, y }, String(count));
}

// Drawn on the north side of a stone that spans -50 to 50, then turned to its own.
function arrowsOn(side, count, crowded) {
  const pitch = Math.min(22, (crowded ? 52 : 76) / count);
  const half = pitch / 2 - 2;
  const height = 7 + half;
  return Array.from({ length: count }, (_, index) => {
    const x = (index - (count - 1) / 2) * pitch;
    const d = `M${x} -41l${half} ${height}h${-2 * half}z`;
    return shape("path", { class: "arrow", d, transform: `rotate(${90 * side})` });
  });
}

// `arrows` are north, east, south, west. Without them it is a token of its owner.
export function drawStone(seat, arrows = [], extraClass = "") {
  const size = arrows.length ? 8 : 22;
  const mark = { class: "mark", transform: `scale(${size / 8})` };
  const crowded = (side) => arrows[(side + 1) % 4] + arrows[(side + 3) % 4] > 2;
  return shape(
    "svg",
    { class: `stone seat${seat} ${extraClass}`, viewBox: "-50 -50 100 100", "aria-hidden": true },
    shape("rect", { class: "edge", x: -50, y: -46, width: 100, height: 98, rx: 15 }),
    shape("rect", { class: "face", x: -50, y: -50, width: 100, height: 98, rx: 15 }),
    ...(Math.max(...arrows) > MOST_DRAWN
      ? arrows.map(numberOn)
      : arrows.flatMap((count, side) => arrowsOn(side, count, crowded(side)))),
    seat === 0
      ? shape("path", { ...mark, d: "M-7 -7L7 7M7 -7L-7 7" })
      : shape("circle", { ...mark, r: 8.5 }),
  );
}

export function describeArrows(arrows) {
  const sides = arrows.flatMap((count, side) => (count ? [`${count} ${SIDES[side]}`] : []));
  return sides.length ? `arrows ${sides.join(", ")}` : "no arrows";
}
