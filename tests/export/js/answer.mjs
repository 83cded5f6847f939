// node answer.mjs FOLDER < cases: what an exported module makes of each position.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { newGame } = await import(pathToFileURL(`${process.argv[2]}/boxilies.mjs`));
const answers = [];
for (const { rules, deal, moves, move } of JSON.parse(readFileSync(0, "utf8"))) {
  const game = await newGame(rules, rules.stones === "random" ? { deal } : {});
  game.setMoves(moves);
  const legal = game.legalMoves();
  const { policy, ...values } = game.predict();
  const { captured } = game.play(move);
  const outputs = [{ ...values, policy: legal.map((each) => policy[each]) }];
  answers.push({ legal, captured, margin: game.margin, outputs });
}
console.log(JSON.stringify(answers));
