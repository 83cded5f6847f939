// The module as a program uses it. test_module.py exports `master` and names its folder.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { pathToFileURL } from "node:url";

const folder = process.env.EXPORTED;
const { load, newGame } = await import(pathToFileURL(`${folder}/boxilies.mjs`));
const twenty = { board: "5x4", stones: "random" };
const seen = ({ board, hands, moves, seat, score }) =>
  structuredClone({ board, hands, moves, seat, score });

function finish(game, options) {
  while (!game.isOver) game.play(game.choose(options).move);
  return game.moves.join(" ");
}

test("a move is drawn, foretold and taken back", async () => {
  const game = await newGame();
  game.setMoves("1@b2");
  const before = seen(game);
  assert.deepEqual([game.columns, game.rows, game.seat, game.margin], [3, 3, 1, 1]);
  const way = game.hands[1][4].ways.findIndex(({ arrows }) => arrows[2] > game.board[4].arrows[0]);
  const move = game.moveOf(4, 1, way);
  assert.deepEqual(game.captures(move), [4]);
  assert.deepEqual(seen(game), before);

  assert.deepEqual(game.play(move.toUpperCase()), {
    move,
    seat: 1,
    slot: 4,
    cell: 1,
    captured: [4],
  });
  const { arrows } = game.hands[1][4].ways[way];
  assert.deepEqual(game.board[1], { name: "b1", hole: false, owner: 1, arrows, seat: 1, slot: 4 });
  assert.deepEqual([game.board[4].owner, game.board[4].seat, game.board[4].slot], [1, 0, 0]);
  assert.deepEqual([game.score, game.margin, game.hands[1][4].played], [[0, 2], -2, true]);
  assert.equal(game.undo(), move);
  assert.deepEqual(seen(game), before);
});

test("each game has a deal of its own, and its text restores it", async () => {
  const games = await Promise.all([1, 2, 3, 4, 5, 6].map(() => newGame({ stones: "random" })));
  assert.equal(new Set(games.map((game) => JSON.stringify(game.hands))).size, 6);
  const [game, other] = games;
  assert.equal(game.text, `deal=${game.deal}`);
  for (const move of ["1@a1", "5@b1"]) game.play(move);
  assert.throws(() => other.setMoves(game.moves), /deals its stones/);
  other.setMoves(game.text);
  assert.deepEqual([seen(other), other.deal], [seen(game), game.deal]);
  other.setMoves(game.moves.slice(0, 1));
  assert.equal(other.text, `deal=${game.deal} 1@a1`);
  const named = await newGame({ stones: "random" }, { deal: game.deal });
  named.setMoves(game.moves);
  assert.deepEqual(seen(named), seen(game));
});

test("a game starts from a real table", async () => {
  const game = await newGame();
  game.setMoves("setup=(4@b2* 1@a1)");
  assert.deepEqual([game.score, game.moves, game.seat], [[0, 2], [], 0]);
  const origins = game.board.flatMap(({ name, seat, slot }) =>
    slot >= 0 ? [name, seat, slot] : [],
  );
  assert.deepEqual(origins, ["a1", 1, 0, "b2", 0, 3]);
  game.play(game.choose({ level: "hard" }).move);
  game.undo();
  assert.equal(game.text, "setup=(4@b2* 1@a1)");
  assert.throws(() => game.undo(), /no move has been made/);
});

test("an option that would have no effect is refused", async () => {
  const game = await newGame();
  assert.throws(() => game.hints({ level: "easy" }), /'level'; hints takes \{ seconds \}/);
  assert.throws(() => game.predict({ level: "easy" }), /takes no options/);
  assert.throws(() => game.choose({ simulations: 0, seconds: 1 }), /no effect/);
  await assert.rejects(newGame({}, { deal: 3 }), /stones: random/);
  await assert.rejects(newGame({}, { seed: 3 }), /unknown option 'seed'/);
  await assert.rejects(load({ path: "bot.safetensors" }), /unknown option 'path'/);
});

test("no simulations are the bare network", async () => {
  const game = await newGame();
  game.setMoves("4@b2 1@a1 2@c2 2@b1r90 3@c1r270 3@a2r90 1@c3r270 5@b3r90");
  assert.equal(game.choose({ simulations: 0 }).proved, false);
  assert.equal(game.choose({ simulations: 0, endgame: 1 }).proved, true);
});

test("a refused call says why and changes nothing", async () => {
  const game = await newGame();
  assert.throws(() => game.undo(), /no move has been made/);
  game.play("4@b2");
  const before = seen(game);
  for (const [call, cause] of [
    [() => game.play("1@b2"), /b2 is taken/],
    [() => game.play(""), /give one move/],
    [() => game.play("1@a1 1@a2"), /give one move/],
    [() => game.play(undefined), /not a move/],
    [() => game.play("\ud800"), /not a move/],
    [() => game.setMoves("1@a1 9@b1"), /move 2/],
    [() => game.moveOf(5, 0), /out of range/],
    [() => game.choose(256), /give options/],
    [() => game.choose({ level: "esay" }), /did you mean 'easy'/],
    [() => game.choose({ level: 1.01 }), /from 0 to 1/],
    [() => game.choose({ level: -1e-9 }), /from 0 to 1/],
    [() => game.choose({ level: NaN }), /'level' must be/],
    [() => game.choose({ level: 0, seconds: 1 }), /no option but a seed/],
    [() => game.choose({ level: "easy", seconds: 1 }), /no option but a seed/],
    [() => game.choose({ simulation: 8 }), /did you mean 'simulations'/],
    [() => game.choose({ simulations: -1 }), /'simulations' must be a whole number/],
    [() => game.choose({ simulations: NaN }), /'simulations' must be/],
    [() => game.choose({ seconds: 0 }), /'seconds' must be a number/],
    [() => game.hints({ seconds: 0 }), /'seconds' must be a number/],
    [() => game.choose({ threads: 2 }), /unknown key 'threads'/],
    [() => game.choose({ memory: 4096 }), /'memory' must be a whole number/],
    [() => game.choose({ seed: 0.5 }), /'seed' must be a whole number/],
  ]) {
    assert.throws(call, (error) => error instanceof Error && cause.test(error.message), `${cause}`);
    assert.deepEqual(seen(game), before);
  }
  finish(game, { simulations: 0 });
  assert.deepEqual(game.legalMoves(), []);
  for (const call of ["choose", "hints", "predict"])
    assert.throws(() => game[call](), /game is over/);
  await assert.rejects(newGame(twenty, { deal: -1 }), /'deal' must be a whole number/);
  await assert.rejects(newGame("standard"), /the keys are board/);
});

test("games side by side keep their own rules and moves", async () => {
  const games = [await newGame(), await newGame(twenty, { deal: 3 }), await newGame(twenty)];
  while (!games.every((game) => game.isOver)) {
    for (const game of games) if (!game.isOver) game.play(game.choose({ simulations: 8 }).move);
  }
  assert.notDeepEqual(games[1].hands, games[2].hands);
  const again = await newGame(games[1].rules, { deal: 3 });
  assert.equal(finish(again, { simulations: 8 }), games[1].moves.join(" "));
});

test("a level repeats its game by a seed, and else varies", async () => {
  const gameOf = async (seed) =>
    finish(await newGame(twenty, { deal: 0 }), { level: "medium", seed });
  assert.equal(await gameOf(0), await gameOf(0));
  assert.notEqual(await gameOf(0), await gameOf(1));
  assert.notEqual(await gameOf(), await gameOf());
});

test("the named levels are points on the scale", async () => {
  const gameOf = async (level) => finish(await newGame(twenty, { deal: 0 }), { level, seed: 1 });
  assert.equal(await gameOf(0.35), await gameOf("easy"));
  assert.equal(await gameOf(0.7), await gameOf("medium"));
  assert.notEqual(await gameOf(0.1), await gameOf("easy"));
});

test("a missing or damaged module is refused", async (context) => {
  const wasm = readFileSync(`${folder}/boxilies.wasm`);
  // Its end is data, so this one would compile.
  const flipped = Buffer.from(wasm);
  flipped[wasm.length - 2000] ^= 1;
  for (const bytes of [flipped, wasm.subarray(0, 999), Buffer.from("<!doctype html>")]) {
    await assert.rejects(load({ wasm: bytes }), /wasm file is damaged/);
  }
  await assert.rejects(load({ wasm: `${folder}/missing` }), /wasm file can't be loaded.*no such/);
  context.mock.method(WebAssembly, "compile", () => Promise.reject(new Error("SIMD unsupported")));
  await assert.rejects(load(), /too old/);
});

test("a search ends at its time or its memory", async () => {
  const game = await newGame(twenty);
  for (const options of [{ seconds: 1e-6 }, { seconds: 0.1 }, { simulations: 1e6, memory: 1 }]) {
    const { move, simulations } = game.choose(options);
    assert.ok(game.legalMoves().includes(move) && simulations < 1e5);
  }
});

test("hints are exact within the solver's reach, and estimates beyond", async () => {
  for (const [game, exact] of [
    [await newGame(), true],
    [await newGame(twenty), false],
  ]) {
    const hints = game.hints();
    assert.deepEqual(hints.map(({ move }) => move).sort(), game.legalMoves().sort());
    assert.ok(hints.every((hint) => hint.exact === exact && hint.margin <= hints[0].margin));
    assert.ok(hints.at(-1).margin < hints[0].margin);
  }
  assert.equal((await newGame()).hints({ seconds: 1e-9 })[0].exact, false);
});

test("a damaged or foreign bot file is refused", async () => {
  const bot = readFileSync(`${folder}/bot.safetensors`);
  const flipped = Buffer.from(bot);
  flipped[bot.length - 9] ^= 1;
  const foreign = Buffer.concat([Buffer.from([2, 0, 0, 0, 0, 0, 0, 0]), Buffer.from("{}")]);
  for (const [bytes, cause] of [
    [bot.subarray(0, bot.length / 2), /cut short/],
    [flipped, /checksum is wrong/],
    [foreign, /not one of Boxilies/],
    [Buffer.from("<!doctype html>Not found"), /not a safetensors file/],
    [new ArrayBuffer(0), /is empty/],
  ]) {
    await assert.rejects(load({ bot: bytes }), cause);
  }
  await assert.rejects(load({ bot: `${folder}/missing` }), /no such file/);
  assert.equal((await load({ bot })).newGame().legalMoves().length > 0, true);
});

test("ten thousand games leave the memory flat", async (context) => {
  const instantiate = context.mock.method(WebAssembly, "instantiate");
  const engine = await load();
  const { memory } = (await instantiate.mock.calls[0].result).exports;
  const sizes = [];
  for (let round = 0; round < 10; ++round) {
    for (let deal = 0; deal < 1000; ++deal) {
      const game = engine.newGame({ board: deal % 2 ? "2x2" : "3x2", stones: "random" }, { deal });
      finish(game, deal % 3 ? { level: "medium", seed: round } : { simulations: 4 });
    }
    sizes.push(memory.buffer.byteLength);
  }
  assert.equal(sizes.at(-1), sizes[0]);
  assert.ok(sizes[0] < 16e6, `${sizes[0]} bytes`);
});
