// node example.mjs: one game of the easy level against the bot.
import { newGame } from "./boxilies.mjs";

const game = await newGame();
while (!game.isOver) {
  const { move } = game.choose(game.seat === 0 ? { level: "easy" } : { simulations: 256 });
  const { captured } = game.play(move);
  console.log([move, ...captured.map((cell) => `x${game.board[cell].name}`)].join(" "));
}
console.log(`easy ${game.score[0]}, the bot ${game.score[1]}`);
