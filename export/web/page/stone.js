import { shape } from "./dom.js";

export const SIDES = ["north", "east", "south", "west"];
const MOST_DRAWN = 5; // A stone with more on some side shows numbers.

function numberOn(count, side, reach = 30) {
  const [x, y] = [
    [0, 1 - reach],
    [reach, 0],
    [0, reach - 1],
    [-reach, 0],
  ][side];
  return shape("text", { x, y }, String(count));
}

// Drawn on the north side of a stone that spans -50 to 50, then turned to its own.
function arrowsOn(side, count, crowded, atRim = false) {
  const pitch = Math.min(22, (crowded ? 52 : 76) / count);
  const half = pitch / 2 - 2;
  const [tip, height] = atRim ? [-49, 9] : [-41, 7 + half];
  return Array.from({ length: count }, (_, index) => {
    const x = (index - (count - 1) / 2) * pitch;
    const d = `M${x} ${tip}l${half} ${height}h${-2 * half}z`;
    return shape("path", { class: "arrow", d, transform: `rotate(${90 * side})` });
  });
}

const FRAME = { viewBox: "-50 -50 100 100", "aria-hidden": true };

// Only the arrows, around the rim, which leaves the middle to a hint.
export function drawAdvice(arrows) {
  return shape(
    "svg",
    { class: "stone advised", ...FRAME },
    ...arrows.flatMap((count, side) =>
      Math.max(...arrows) > MOST_DRAWN
        ? numberOn(count, side, 41)
        : arrowsOn(side, count, false, true),
    ),
  );
}

// `arrows` are north, east, south, west. Without them it is a token of its owner.
export function drawStone(seat, arrows = [], extraClass = "") {
  const size = arrows.length ? 8 : 22;
  const mark = { class: "mark", transform: `scale(${size / 8})` };
  const crowded = (side) => arrows[(side + 1) % 4] + arrows[(side + 3) % 4] > 2;
  return shape(
    "svg",
    { class: `stone seat${seat} ${extraClass}`, ...FRAME },
    shape("rect", { class: "edge", x: -50, y: -46, width: 100, height: 98, rx: 15 }),
    shape("rect", { class: "face", x: -50, y: -50, width: 100, height: 98, rx: 15 }),
    ...(Math.max(...arrows) > MOST_DRAWN
      ? arrows.map((count, side) => numberOn(count, side))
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
