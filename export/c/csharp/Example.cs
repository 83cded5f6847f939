// One game of the bot against itself, as a line of moves. ../README.md says how to run it.
using System;
using System.Threading.Tasks;
using Boxilies;

static class Example {
  static async Task PlayOneGame() {
    using (var game = new Game()) {
      while (!game.Position.IsOver) {
        // Or game.ChooseAtLevel(0.35, seed), or game.ChooseInTime(1, token).Move.
        Move move = await Task.Run(() => game.Choose(256).Move);
        game.Play(move);
      }
      Console.WriteLine(game.Text);
    }
  }

  static void Main() => PlayOneGame().Wait();
}
