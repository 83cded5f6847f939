// The words beside the table: whose turn it is, and the best moves.
import { byId, element, refill, say } from "./dom.js";
import { stoneOf, wayOf } from "./moves.js";
import { longResult, resultBadge } from "./results.js";
import { drawStone } from "./stone.js";

const BEST_MOVES_SHOWN = 4;

function lastMoveInWords(position, names) {
  if (!position.last) return "";
  const nameOf = (cell) => position.cells[cell].name;
  const { cell, captured } = position.last;
  const took = captured.length ? ` and took ${captured.map(nameOf).join(", ")}` : "";
  return `${names[1 - position.seat]} played ${nameOf(cell)}${took}. `;
}

function resultInWords({ score }, names) {
  if (score[0] === score[1]) return `A draw, ${score[0]}–${score[1]}`;
  const winner = score[0] > score[1] ? 0 : 1;
  const figures = `${score[winner]}–${score[1 - winner]}`;
  return names[winner] === "You" ? `You win ${figures}!` : `${names[winner]} wins ${figures}`;
}

const costInWords = ({ moves }, { exact, margin, best, best_margin: bestMargin }) =>
  `${moves.at(-1)} leads to ${longResult(margin, exact)}. ` +
  `Better was ${best}, for ${longResult(bestMargin, exact)}.`;

function promptInWords(position, { pick, hints, lookingBack }) {
  if (!pick) return lookingBack ? "Pick a stone to play on from here." : "Pick a stone.";
  if (stoneOf(position, pick).ways.length === 1) return "Pick a cell.";
  if (hints && !pick.turned) return "Pick a cell. Each shows this stone's best turn.";
  return "Pick a cell, or the stone again to turn it.";
}

// `review` is of the last move, if there is one.
export function drawStatus(position, { names, movable, pick, hints, lookingBack, review }) {
  const mover = names[position.seat];
  let headline = mover === "You" ? "Your move" : `${mover} to move`;
  if (position.over) headline = resultInWords(position, names);
  else if (lookingBack)
    headline = position.last ? `After move ${position.moves.length}` : "At the start";
  else if (!movable) headline = `${mover} is thinking`;
  say("headline", headline, !position.over && !movable && !lookingBack);

  const prompt = movable ? promptInWords(position, { pick, hints, lookingBack }) : "";
  if (pick) say("detail", prompt);
  else
    say(
      "detail",
      review?.costly ? costInWords(position, review) : lastMoveInWords(position, names) + prompt,
    );
}

export function drawBestMoves(position, { wanted, hints, onChoose }) {
  byId("advice").hidden = !wanted;
  const note = hints?.exact
    ? "Exact: the mover's final lead if both sides play perfectly."
    : "Estimates of the mover's final lead: the solver can't finish here in time.";
  say("advice-note", hints ? note : "Working them out", !hints);
  byId("hints").classList.toggle("busy", wanted && !hints);
  const button = ({ move, margin, pick }, rank) =>
    element(
      "button",
      { id: `best-${rank}`, onclick: () => onChoose(move) },
      drawStone(position.seat, wayOf(position, pick).arrows),
      move,
      resultBadge(margin, hints.exact),
    );
  refill(byId("best-moves"), (hints?.moves ?? []).slice(0, BEST_MOVES_SHOWN).map(button));
}
