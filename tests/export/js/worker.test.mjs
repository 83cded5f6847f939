// newWorkerGame in Node. test_module.py exports `master` and names its folder.
import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import test from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const { newGame, newWorkerGame } = await import(
  pathToFileURL(`${process.env.EXPORTED}/boxilies.mjs`)
);
const large = { board: "8x8", stones: "random" };
const endless = { seconds: 1000 };

test("it answers as a game that blocks", async () => {
  const rules = [{ board: "4x3", stones: "random" }, { deal: 5 }];
  const [game, twin] = [await newWorkerGame(...rules), await newGame(...rules)];
  const { signal } = new AbortController();
  while (!game.isOver) {
    const options = game.seat ? { level: 0.8, seed: 1 } : { simulations: 32 };
    const choice = await game.choose({ ...options, signal });
    assert.deepEqual(choice, twin.choose(options));
    if (game.moves.length === 7) assert.deepEqual(await game.hints({ signal }), twin.hints());
    assert.deepEqual(game.play(choice.move), twin.play(choice.move));
  }
  assert.deepEqual(getEventListeners(signal, "abort"), []);
  await assert.rejects(game.choose(), /game is over/);
});

test("an abort rejects one call with its reason, and the game goes on", async () => {
  const game = await newWorkerGame(large);
  const text = game.text;
  const [one, other] = [new AbortController(), new AbortController()];
  const calls = [one, other].map(({ signal }) => game.choose({ ...endless, signal }));
  await pause(100);
  one.abort();
  await assert.rejects(calls[0], { name: "AbortError" });
  assert.equal(await Promise.race([calls[1], pause(100, "thinking")]), "thinking");
  other.abort(new Error("my reason"));
  await assert.rejects(calls[1], /my reason/);
  await assert.rejects(game.hints({ signal: one.signal }), { name: "AbortError" });
  const signal = AbortSignal.timeout(1);
  await assert.rejects(game.choose({ ...endless, signal }), { name: "TimeoutError" });
  assert.equal(game.text, text);
  game.play((await game.choose({ simulations: 1 })).move);
});

test("it thinks about the position at the time of the call", async () => {
  const game = await newWorkerGame();
  const wanted = await game.choose();
  const choice = game.choose();
  game.play(wanted.move);
  assert.deepEqual(await choice, wanted);
});

test("a bad call is rejected with the cause", async () => {
  const game = await newWorkerGame();
  await assert.rejects(game.choose({ level: 1.5 }), /from 0 to 1/);
  await assert.rejects(game.choose(256), /give options/);
  await assert.rejects(game.choose({ signal: new AbortController() }), /must be an AbortSignal/);
  await assert.rejects(game.hints({ level: 1 }), /hints takes \{ seconds, signal \}/);
  await assert.rejects(newWorkerGame({ board: "9x9" }), /from 1 to 8/);
  assert.ok(game.legalMoves().includes((await game.choose({ level: 0 })).move));
});

test("a closed game says so, also to the call that is under way", async () => {
  const [game, other] = [await newWorkerGame(large), await newWorkerGame()];
  const thinking = game.choose(endless);
  game.close();
  game.close();
  await assert.rejects(thinking, /the game is closed/);
  await assert.rejects(game.choose(), /the game is closed/);
  assert.throws(() => game.play("1@a1"), /the game is closed/);
  assert.match(game.text, /^deal=/);
  other.play((await other.choose()).move);
});
