// The card that chooses the game and the opponent, and shares them.
import { addressOf, currentLink } from "./address.js";
import { attempt, byId, capitalised, fillSelect, say } from "./dom.js";
import { Draft, gameFileOf, keptDrafts } from "./drafts.js";

export const FRIEND = "nobody"; // The opponent when the user enters both sides' moves.
export const LEVEL = "level:"; // As in level:0.35.

export const opponentName = (name) =>
  name === "bot" ? "Trained bot" : capitalised(name.replace(LEVEL, "level "));

// In the list of games, a design stands as its game file.
const listed = (game) => (typeof game === "object" ? JSON.stringify(game) : game);

export function chosenGame() {
  const { value } = byId("game");
  return value.startsWith("{") ? JSON.parse(value) : value;
}

function drawGames(game, names) {
  const games = [
    ...names.map((name) => [name, capitalised(name.replaceAll("-", " "))]),
    ...keptDrafts().map((kept) => [listed(gameFileOf(new Draft(kept).design)), kept.title]),
  ];
  if (!games.some(([value]) => value === listed(game))) games.push([listed(game), "Your design"]);
  fillSelect(byId("game"), games, listed(game));
}

function drawOpponents(opponent, names) {
  const isLevel = opponent.startsWith(LEVEL);
  const choice = (name) => {
    if (!name.startsWith(LEVEL)) return [name, opponentName(name)];
    return isLevel ? [opponent, opponentName(opponent)] : [name, "Any level"];
  };
  const friend = [FRIEND, "A friend, on this screen"];
  fillSelect(byId("opponent"), [...names.map(choice), friend], opponent);
  for (const part of [byId("level"), ...byId("level").labels]) part.hidden = !isLevel;
  // Not under a finger that is dragging it.
  if (isLevel && !byId("level").matches(":active")) {
    byId("level").value = String(Number(opponent.slice(LEVEL.length)));
  }
}

export function drawSettings(settings, position) {
  drawOpponents(settings.opponent, position.opponents);
  byId("seat").value = settings.seat;
  drawGames(settings.game, position.games);
  byId("to-setup").onclick = () => {
    location.hash = addressOf({ view: "setup", ...settings });
  };
  byId("edit-game").onclick = () => {
    location.hash = addressOf({ view: "design", game: settings.game });
  };
  byId("position").value = position.text;
  // Another position of the same game, as any command takes it.
  byId("position").onchange = () => {
    const { game, opponent, seat } = settings;
    location.hash = addressOf({ game, opponent, seat, moves: byId("position").value.trim() });
    byId("position").value = position.text;
  };
  say("copy-link", "Copy the link");
}

byId("copy-link").onclick = () =>
  attempt(async () => {
    await navigator.clipboard.writeText(currentLink());
    say("copy-link", "Copied");
  });
// Only a page from this machine or over HTTPS has the clipboard. The address bar holds the same.
byId("copy-link").hidden = !navigator.clipboard;

// A link names the sender's copy of the page, which may lie on their disk. Its end fits any copy.
byId("link").onchange = () => {
  const link = byId("link").value.trim();
  byId("link").value = "";
  if (link) location.hash = link.slice(link.indexOf("#") + 1);
};
