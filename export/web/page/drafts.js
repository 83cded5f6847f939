// The designs that the user has worked on, which the browser keeps, and undo for the open one. A
// design is a game file with `hands` in place of its stones: lists of { name, arrows }, none if they
// are dealt, one if the players share it, else two.
import { recall, remember } from "./address.js";

const MOST_STEPS = 100;

export function designOf({ stones, ...rules }) {
  const named = (list) =>
    list.map((stone) => (Array.isArray(stone) ? { name: "", arrows: stone } : stone));
  if (stones === "random") return { ...rules, hands: [] };
  return {
    ...rules,
    hands: (Array.isArray(stones) ? [stones] : [stones.first, stones.second]).map(named),
  };
}

export function gameFileOf({ hands, ...rules }) {
  const [first, second] = hands.map((hand) =>
    hand.map((stone) => (stone.name ? stone : stone.arrows)),
  );
  return { ...rules, stones: second ? { first, second } : (first ?? "random") };
}

// The latest first: { id, title, steps, at }, where steps[at] is the design as text.
export const keptDrafts = () => recall("drafts") ?? [];

export class Draft {
  // It is kept once it is changed.
  static of(design) {
    const numbers = keptDrafts().map(({ title }) =>
      Number(title.match(/^Design (\d+)$/)?.[1] ?? 0),
    );
    const title = `Design ${Math.max(0, ...numbers) + 1}`;
    return new Draft({
      id: Math.random().toString(36).slice(2),
      title,
      steps: [JSON.stringify(design)],
      at: 0,
    });
  }

  constructor({ id, title, steps, at }) {
    this.id = id;
    this.title = title;
    this.steps = steps;
    this.at = at;
  }

  get design() {
    return JSON.parse(this.steps[this.at]);
  }

  canStep(steps) {
    return this.at + steps in this.steps;
  }

  // -1 undoes, and 1 redoes.
  step(steps) {
    if (this.canStep(steps)) this.at += steps;
    this.keep();
  }

  // With `merged`, it is one step with the change before.
  change(edit, merged = false) {
    const design = this.design;
    edit(design);
    const text = JSON.stringify(design);
    if (text === this.steps[this.at]) return;
    this.steps = [...this.steps.slice(0, this.at + (merged ? 0 : 1)), text].slice(-MOST_STEPS);
    this.at = this.steps.length - 1;
    this.keep();
  }

  keep() {
    remember("drafts", [{ ...this }, ...keptDrafts().filter(({ id }) => id !== this.id)]);
  }

  discard() {
    remember(
      "drafts",
      keptDrafts().filter(({ id }) => id !== this.id),
    );
  }
}
