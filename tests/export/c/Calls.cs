// Each call of the binding, with `master` on 4x4.
using System;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using Boxilies;

static class Calls {
  static void Expect(bool holds, [CallerLineNumber] int line = 0) {
    if (!holds)
      throw new Exception($"line {line} failed");
  }

  static void Throws<Kind>(string cause, Action call, [CallerLineNumber] int line = 0)
      where Kind : Exception {
    try {
      call();
    } catch (Kind error) {
      Expect(error.Message.Contains(cause), line);
      return;
    }
    Expect(false, line);
  }

  static bool IsThinking(Game game) {
    try {
      return game.Text == null;
    } catch (InvalidOperationException) {
      return true;
    }
  }

  // It tries again if it met IsThinking().
  static Task StartThinking(Game game, CancellationToken token) {
    var task = Task.Run(() => {
      for (;;) {
        try {
          return game.ChooseInTime(1000, token);
        } catch (InvalidOperationException error) when (!(error is ObjectDisposedException)) {
        }
      }
    });
    while (!IsThinking(game)) Thread.Sleep(10);
    return task;
  }

  static void PlaysOtherRules(Game game) {
    var first = new[,] { { 1, 2, 3, 4 }, { 0, 0, 0, 0 }, { 5, 5, 5, 5 } };
    var second = new[,] { { 0, 0, 0, 0 }, { 6, 7, 8, 9 } };
    game.SetRules(3, 2, first, second, holes: 1 << 5, rotation: Rotation.NoTurns, handsScore: true);
    Expect(game.LegalMoves().Length == 15 && game.Position.Margin == 1);
    game.Text = "1@a1";
    Move move = game.Parse("2@b1");
    Expect(game.Format(move) == "2@b1" && move.Slot == 1 && game.Captures(move) == 1);
    game.Play(move);
    Position position = game.Position;
    Expect(position.Columns == 3 && position.MovesMade == 2 && !position.IsOver);
    Expect(position.Board[0].Owner == 1 && position.Board[1].West == 9 &&
           position.Board[5].Owner == Stone.Hole);
    Expect(position.Held(0, 2).South == 5 && position.Held(1, 1).Owner == Stone.Empty);
    int seat, slot;
    Expect(game.StoneOn(0, out seat, out slot) && seat == 0 && slot == 0 &&
           !game.StoneOn(2, out seat, out slot));
    Hint[] hints = game.Hints();
    Expect(hints.Length == 6 && hints.All(hint => hint.IsExact) &&
           hints[0].Margin == game.Choose().Margin);
    Expect(game.LegalMoves().Contains(game.ChooseAtLevel(Level.Medium, 7)));
    game.Undo();
    Throws<BotException>("a1 is taken", () => game.Parse("1@a1"));
    Throws<BotException>("'größe'", () => game.Text = "größe");
    Throws<BotException>("from 0 to 1", () => game.ChooseAtLevel(1.5, 0));
    Throws<BotException>("4 sides", () => game.SetRules(1, 1, new int[1, 3], second));
    Expect(game.Text == "1@a1");
  }

  static void Main() {
    using (var other = new Game()) PlaysOtherRules(other);

    var game = new Game();
    var source = new CancellationTokenSource();
    Task thinking = StartThinking(game, source.Token);
    source.Cancel();
    Throws<OperationCanceledException>("", () => thinking.GetAwaiter().GetResult());
    Throws<OperationCanceledException>("", () => game.Hints(source.Token));
    Expect(game.Text == "" && game.Choose(8).Simulations == 8);

    thinking = StartThinking(game, CancellationToken.None);
    game.Dispose();
    game.Dispose();
    Throws<ObjectDisposedException>("closed", () => thinking.GetAwaiter().GetResult());
    Throws<ObjectDisposedException>("closed", () => game.Undo());
    Console.WriteLine("passed");
  }
}
