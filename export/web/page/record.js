// The list of moves, and what the review says of them. A record is { moves, stones, end, firstSeat,
// reviews, stepped }: `stones` are each move's arrows, `end` is the final position once there is
// one, `reviews` is null until one is begun, and `stepped` says that the user has gone through it.
import { byId, element, refill, say } from "./dom.js";
import { longResult, resultBadge } from "./results.js";
import { drawStone } from "./stone.js";

export const seatAt = (record, ply) => (record.firstSeat + ply) % 2;

// The last move that threw the result away: by the loser, or by anyone in a draw.
export function decisivePly(record) {
  if (!record.end || !record.reviews) return -1;
  const { score } = record.end;
  const blamed = (ply) => score[seatAt(record, ply)] <= score[1 - seatAt(record, ply)];
  return record.reviews.findLastIndex((review, ply) => review?.mistake && blamed(ply));
}

function reviewInWords(record, names) {
  const { moves, end, reviews } = record;
  const costly = reviews.filter((review) => review?.costly).length;
  if (!end) return `${costly || "No"} costly move${costly === 1 ? "" : "s"} so far.`;
  const drawn = end.score[0] === end.score[1];
  const ply = decisivePly(record);
  if (ply >= 0) {
    const { exact, margin, best, best_margin: bestMargin } = reviews[ply];
    const deed = `${exact ? "" : "probably "}${drawn ? "let the win go" : "lost the game"}`;
    return (
      `${names[seatAt(record, ply)]} ${deed} at move ${ply + 1}: ${moves[ply]} leads to ` +
      `${longResult(margin, exact)}, and ${best} to ${longResult(bestMargin, exact)}.`
    );
  }
  if (!reviews.every((review) => review.exact)) {
    return "No single move stands out. The game turned before the solver's reach.";
  }
  if (drawn) return "Nobody slipped: with perfect play this game is a draw.";
  return (
    `${names[end.score[0] > end.score[1] ? 0 : 1]} had a forced win from the start and never ` +
    "let it go, so no move lost this game. Try the other seat."
  );
}

function drawMove(record, ply, { shown, decisive, viewer, onShow }) {
  const review = record.reviews?.[ply];
  const seat = seatAt(record, ply);
  const attributes = {
    id: `move-${ply}`,
    class: `${review?.costly ? "costly" : ""} ${ply === decisive ? "decisive" : ""}`,
    title: review?.costly ? `${review.best} was better` : "Show the board after this move",
    "aria-current": ply + 1 === shown,
    onclick: () => onShow(ply + 1),
  };
  const mark = review?.costly ? (review.mistake ? "?" : "?!") : "";
  return element(
    "li",
    {},
    element(
      "button",
      attributes,
      element("span", { class: "number" }, ply + 1),
      drawStone(seat, record.stones[ply]),
      record.moves[ply] + mark,
      review && resultBadge(seat === viewer ? review.margin : -review.margin, review.exact),
    ),
  );
}

// Margins are from the side of the seat `viewer`.
export function drawRecord(record, { shown, names, viewer, onShow }) {
  const { moves, reviews } = record;
  const decisive = decisivePly(record);
  const done = reviews?.filter(Boolean).length;
  byId("record").hidden = moves.length === 0;
  byId("start-review").hidden = reviews !== null;
  byId("legend").hidden = reviews === null;
  say("record-title", reviews ? "Review" : "Moves");
  if (!reviews) say("review", "");
  else if (decisive < 0 && done < moves.length)
    say("review", `${done} of ${moves.length} moves judged`, true);
  else say("review", reviewInWords(record, names));
  const view = { shown, decisive, viewer, onShow };
  refill(
    byId("moves"),
    moves.map((_, ply) => drawMove(record, ply, view)),
  );
}
