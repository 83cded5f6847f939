// A result is a final margin for the player who moves: exact, or an estimate.
import { element } from "./dom.js";

const outcomeOf = (margin) => ["loss", "draw", "win"][Math.sign(margin) + 1];
const rounded = (margin) => Math.round(margin * 10) / 10;

export function shortResult(margin, exact) {
  const shown = rounded(margin);
  const size = exact ? Math.abs(shown) : Math.abs(shown).toFixed(1);
  return `${exact ? "" : "≈"}${["−", "", "+"][Math.sign(shown) + 1]}${size}`;
}

export function longResult(margin, exact) {
  if (!exact) return `an estimated ${shortResult(margin, exact).slice(1)}`;
  return margin === 0 ? "a draw" : `a ${outcomeOf(margin)} by ${Math.abs(margin)}`;
}

export function resultBadge(margin, exact, withWord = false) {
  const outcome = outcomeOf(rounded(margin));
  return element(
    "span",
    { class: `result ${outcome}`, title: longResult(margin, exact) },
    withWord && exact && element("small", {}, outcome),
    // Apart, so that a small cell can go without the sign.
    element(
      "span",
      { class: "figure" },
      !exact && element("span", { class: "about" }, "≈"),
      shortResult(margin, exact).slice(exact ? 0 : 1),
    ),
  );
}
