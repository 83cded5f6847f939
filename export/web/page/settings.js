// The card that chooses the game and the opponent, and shares them.
import { addressOf } from "./address.js";
import { attempt, byId, capitalised, fillSelect, say } from "./dom.js";

export const FRIEND = "nobody"; // The opponent when the user enters both sides' moves.
const DESIGN = "design"; // In the list of games, the one that the address spells out.

export const opponentName = (name) => (name === "bot" ? "Trained bot" : capitalised(name));

export function drawSettings(settings, position) {
  const opponents = position.opponents.map((name) => [name, opponentName(name)]);
  fillSelect(
    byId("opponent"),
    [...opponents, [FRIEND, "A friend, on this screen"]],
    settings.opponent,
  );
  byId("seat").value = settings.seat;
  const designed = typeof settings.game === "object";
  const games = position.games.map((name) => [name, capitalised(name.replaceAll("-", " "))]);
  fillSelect(
    byId("game"),
    designed ? [[DESIGN, "Your design"], ...games] : games,
    designed ? DESIGN : settings.game,
  );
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
    await navigator.clipboard.writeText(location.href);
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
