// The editor's stones. `edit(change)` applies a change to the design.
import { byId, element, refill } from "./dom.js";
import { drawStone, SIDES } from "./stone.js";

const MOST_ARROWS = 15;
const MOST_STONES = 35;
const STANDARD_SET = [
  [1, 0, 0, 0],
  [1, 0, 1, 0],
  [2, 1, 0, 0],
  [1, 1, 1, 1],
  [2, 1, 1, 1],
];

export const standardSet = () => STANDARD_SET.map((arrows) => ({ name: "", arrows: [...arrows] }));
const sum = (arrows) => arrows.reduce((total, count) => total + count);

// In whole official sets, a stone can't gain an arrow without losing one.
function keepsTotals({ stone_rule: rule }, hand) {
  const having = (total) => hand.filter(({ arrows }) => sum(arrows) === total).length;
  return rule === "official" && [1, 2, 3, 4, 5].every((total) => having(total) * 5 === hand.length);
}

// How many more stones each hand needs to fill the board.
export function missingStones({ board, hands }) {
  const cells = board.join("").replaceAll("x", "").length;
  return hands.map((hand, seat) => Math.max(0, Math.floor((cells + 1 - seat) / 2) - hand.length));
}

// Official stones come in whole sets. Free ones repeat those that the hand has.
function addStones(design, seat, wanted) {
  const hand = design.hands[seat];
  const official = design.stone_rule === "official";
  const models = official || hand.length === 0 ? standardSet() : structuredClone(hand);
  const count = official ? Math.ceil(wanted / 5) * 5 : wanted;
  for (let i = 0; i < count; ++i) hand.push(structuredClone(models[i % models.length]));
}

export function addMissingStones(design) {
  for (const [seat, missing] of missingStones(design).entries()) addStones(design, seat, missing);
}

function moveArrow(arrows, from, to) {
  if (from === undefined || arrows[from] === 0 || arrows[to] === MOST_ARROWS) return;
  --arrows[from];
  ++arrows[to];
}

// The side that a picked side takes an arrow from: the nearest one anticlockwise that has any.
const donorOf = (arrows, side) =>
  [3, 2, 1].map((turns) => (side + turns) % 4).find((other) => arrows[other] > 0);

function drawDraft(design, seat, slot, edit) {
  const { name, arrows } = design.hands[seat][slot];
  const id = `draft-${seat}-${slot}`;
  const moves = keepsTotals(design, design.hands[seat]);
  const carve = (change) => edit(({ hands }) => change(hands[seat][slot].arrows));
  const label = (side, action) => `Stone ${slot + 1}, ${arrows[side]} ${SIDES[side]}: ${action}`;
  let pressed = null; // The side on which the pointer went down.
  const more = (side) =>
    element("button", {
      id: `${id}-more-${SIDES[side]}`,
      class: `more ${SIDES[side]}`,
      "--side": side,
      "aria-label": label(side, moves ? "move an arrow here" : "add an arrow"),
      disabled: arrows[side] === MOST_ARROWS,
      onclick: () =>
        carve((sides) => (moves ? moveArrow(sides, donorOf(sides, side), side) : ++sides[side])),
      onpointerdown({ target, pointerId }) {
        pressed = side;
        // A finger's events would else stay with this side.
        if (target.hasPointerCapture(pointerId)) target.releasePointerCapture(pointerId);
      },
      onpointerup() {
        if (pressed !== null && pressed !== side) carve((sides) => moveArrow(sides, pressed, side));
        pressed = null;
      },
    });
  const fewer = (side) =>
    element(
      "button",
      {
        id: `${id}-fewer-${SIDES[side]}`,
        class: `fewer ${SIDES[side]}`,
        "aria-label": label(side, "remove an arrow"),
        disabled: arrows[side] === 0,
        onclick: () => carve((sides) => --sides[side]),
      },
      "−",
    );
  const naming = element("input", {
    id: `${id}-name`,
    value: name,
    placeholder: "Name",
    "aria-label": `Name of stone ${slot + 1}`,
    oninput: ({ target }) =>
      edit(({ hands }) => Object.assign(hands[seat][slot], { name: target.value }), target),
  });
  const remove = {
    "aria-label": `Remove stone ${slot + 1}`,
    onclick: () => edit(({ hands }) => hands[seat].splice(slot, 1)),
  };
  const forget = () => {
    pressed = null;
  };
  return element(
    "div",
    { id, class: "draft" },
    element(
      "div",
      { class: "caption" },
      element("b", {}, slot + 1),
      naming,
      element("button", remove, "✕"),
    ),
    element(
      "div",
      { class: "carver", onpointerleave: forget },
      drawStone(seat, arrows),
      ...[...SIDES.keys()].flatMap((side) => [more(side), fewer(side)]),
    ),
  );
}

export function drawStones(design, edit) {
  const official = design.stone_rule === "official";
  const drawHand = (hand, seat) => {
    const add = {
      id: `add-${seat}`,
      disabled: hand.length >= MOST_STONES,
      onclick: () => edit((changed) => addStones(changed, seat, 1)),
    };
    return [
      design.hands.length > 1 && element("h3", {}, seat === 0 ? "First player" : "Second player"),
      element(
        "div",
        { class: "drafts" },
        ...hand.map((_, slot) => drawDraft(design, seat, slot, edit)),
        element("button", add, official ? "Add a set" : "Add a stone"),
      ),
    ];
  };
  refill(byId("stones"), design.hands.flatMap(drawHand));
  byId("stones-help").textContent = official
    ? "Pick a side of a stone to move an arrow there, or drag one from side to side."
    : "Pick a side of a stone to add an arrow, or drag one from side to side.";
  byId("stones-help").hidden = design.hands.length === 0;
}

// The engine's message names the stone, as it does on the command line.
export function markFault(message) {
  const number = message.match(/^stone (\d+)/)?.[1];
  const seat = message.includes("of the second player") ? 1 : 0;
  byId(`draft-${seat}-${number - 1}`)?.classList.add("at-fault");
}
