// What the editor says about a design.
import { byId, capitalised, element } from "./dom.js";
import { designOf } from "./drafts.js";
import { drawStone } from "./stone.js";

const SHARES = [
  ["first_wins", "first"],
  ["draws", "draws"],
  ["second_wins", "second"],
];

// `offers` are [label, action] pairs.
function announce(kind, heading, text, offers = []) {
  byId("verdict").classList.toggle("refused", kind === "refused");
  byId("verdict").replaceChildren(
    element("h2", { class: kind === "waiting" ? "busy" : "" }, heading),
    element("p", {}, text),
    element(
      "div",
      { class: "row" },
      ...offers.map(([label, onclick]) => element("button", { onclick }, label)),
    ),
  );
  byId("findings").hidden = true;
}

export const drawRefusal = (heading, message, offers) =>
  announce("refused", heading, capitalised(message), offers);
export const drawWaiting = (time) =>
  announce("waiting", "Judging the design", `This takes ${time}.`);

const percent = (share) => Math.round(share * 100);

function drawShares(play) {
  const parts = SHARES.filter(([key]) => play[key].value > 0).map(([key, name]) => {
    const { value, low, high } = play[key];
    const title = `${percent(low)}% to ${percent(high)}%, from ${play.games} games`;
    const words = value > 0.3 ? `${name} ${percent(value)}%` : value > 0.12 && `${percent(value)}%`;
    return element("span", { class: key, "--share": value, title }, words);
  });
  return [element("span", {}, capitalised(play.player)), element("div", {}, ...parts)];
}

function drawOpening(cell) {
  const shown = (outcome, text) => element("span", { class: `result ${outcome}` }, text);
  if (!cell) return element("span");
  if (cell.winning === undefined) {
    if (!cell.score) return shown("draw", "?");
    const { value, low, high } = cell.score;
    return shown(low > 0.5 ? "win" : high < 0.5 ? "loss" : "draw", percent(value));
  }
  if (cell.winning === cell.turns) return shown("win", "win");
  if (cell.winning > 0) return shown("win", `${cell.winning}/${cell.turns}`);
  return cell.drawing > 0 ? shown("draw", "draw") : shown("loss", "loss");
}

function drawStoneRow({ slot, holder, arrows, name, worth }, openings) {
  const first = holder !== "second";
  const cells = first && openings?.boards.find((board) => board.slot === slot)?.cells;
  const title = worth ? `${worth.low.toFixed(1)} to ${worth.high.toFixed(1)}` : "";
  return element(
    "div",
    { class: "openings", role: "group", "aria-label": `Stone ${slot} ${name}` },
    drawStone(first ? 0 : 1, arrows),
    cells &&
      element(
        "div",
        { class: "map", "--columns": cells[0].length },
        ...cells.flat().map(drawOpening),
      ),
    worth &&
      element("p", { class: "worth", title }, "worth", element("b", {}, worth.value.toFixed(1))),
  );
}

export function drawVerdict(
  { headline, summary, imperfect_play: plays, openings, stones },
  offers,
) {
  // The rest of the summary is drawn below.
  announce("verdict", headline, summary[0], offers);
  const played = plays.filter((play) => play.games > 0);
  const maps = openings?.exact
    ? "Each map shows how opening there ends with perfect play; 2/4 means two of four turns win."
    : "Each map estimates the first player's score after opening there, in percent.";
  const worth = "Worth is the lead that a careful player loses if the stone has no arrows.";
  const section = (shown, heading, ...parts) =>
    shown ? [element("h3", {}, heading), ...parts] : [];
  byId("findings").replaceChildren(
    ...section(
      played.length > 0,
      "Who wins between equal players",
      element("div", { class: "shares" }, ...played.flatMap(drawShares)),
      element("p", {}, "From the left: the first player, draws, the second player."),
    ),
    ...section(
      stones.length > 0,
      "Stones and openings",
      element("p", {}, `${maps} ${worth}`),
      ...stones.map((stone) => drawStoneRow(stone, openings)),
    ),
  );
  byId("findings").hidden = byId("findings").childElementCount === 0;
}

function describeDesign({ margin, careful_play: { score } }) {
  const winner = `the ${margin > 0 ? "first" : "second"} player wins by ${Math.abs(margin)}`;
  const perfect =
    margin === null ? "" : `With perfect play ${margin === 0 ? "it is a draw" : winner}. `;
  if (!score) return perfect;
  const range = `${percent(score.low)}% to ${percent(score.high)}%`;
  return `${perfect}Between careful players the first scores ${percent(score.value)}% (${range}).`;
}

// `found` is the engine's answer, or null while it searches.
export function drawSuggestions(found, onUse) {
  byId("suggestions").hidden = false;
  if (!found)
    return byId("suggestions").replaceChildren(
      element("h3", { class: "busy" }, "Looking for a fairer design"),
    );
  const drawOne = (suggestion, rank) => {
    const design = designOf(suggestion.game);
    const drawHand = (hand, seat) =>
      element("div", { class: "set" }, ...hand.map(({ arrows }) => drawStone(seat, arrows)));
    return element(
      "div",
      { class: "suggestion" },
      ...design.hands.map(drawHand),
      element("p", {}, describeDesign(suggestion)),
      element("button", { id: `use-${rank}`, onclick: () => onUse(design) }, "Use these stones"),
    );
  };
  const heading =
    found.suggestions.length > 0
      ? "Fairer designs"
      : `None of ${found.tried} other designs is clearly fairer`;
  byId("suggestions").replaceChildren(
    element("h3", {}, heading),
    element("p", {}, `This is how it stands.  ${describeDesign(found.original)}`),
    ...found.suggestions.map(drawOne),
  );
}
