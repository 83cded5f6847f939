// A Boxilies bot for Unity, Godot and other C# hosts. It needs the shared library boxilies_bot, and
// ../boxilies_bot.h says more about each call. Slots, cells and seats count from 0.
using System;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;

namespace Boxilies {
  public enum Status {
    Ok,
    BadArgument,
    IllegalMove,
    GameOver,
    OutOfMemory,
    Failed,
    Stopped,
    OldProcessor
  }

  public enum Rotation { AnyTurn, HalfTurns, NoTurns }

  /// <summary>Points on the scale of levels, which runs from 0 to 1.</summary>
  public static class Level {
    public const double Easy = 0.35, Medium = 0.7, Hard = 0.9;
  }

  /// <summary>A call was refused, and has changed nothing.</summary>
  public sealed class BotException : Exception {
    public BotException(Status status, string cause) : base(cause) {
      Status = status;
    }
    public Status Status { get; }
  }

  /// <summary>The stone in a slot of the mover's hand, after clockwise quarter turns.</summary>
  public struct Move {
    public int Slot, Turns, Cell;
  }

  public struct Choice {
    public Move Move;
    /// <summary>For the mover: the chance of a win minus that of a loss.</summary>
    public float Value;
    public float Margin;
    public int Simulations;
  }

  public struct Hint {
    public Move Move;
    /// <summary>The final margin for the player who makes the move.</summary>
    public float Margin;
    [MarshalAs(UnmanagedType.Bool)]
    public bool IsExact;
  }

  public struct Stone {
    public const int Empty = -1, Hole = -2;
    /// <summary>A seat; Empty for an empty cell or a played slot; or Hole.</summary>
    public int Owner;
    public int North, East, South, West;
  }

  /// <summary>All that is needed to draw a position.</summary>
  public struct Position {
    public int Columns, Rows, MovesMade, SeatToMove;
    [MarshalAs(UnmanagedType.Bool)]
    public bool IsOver;
    /// <summary>The first player's score minus the second's.</summary>
    public int Margin;
    [MarshalAs(UnmanagedType.ByValArray, SizeConst = 2)]
    public int[] HandSizes;
    /// <summary>Row by row, holes included.</summary>
    [MarshalAs(UnmanagedType.ByValArray, SizeConst = Game.MaxCells)]
    public Stone[] Board;
    [MarshalAs(UnmanagedType.ByValArray, SizeConst = 2 * Game.MaxHand)]
    internal Stone[] Hands;

    public Stone Held(int seat, int slot) {
      if (slot < 0 || slot >= HandSizes[seat])
        throw new ArgumentOutOfRangeException(nameof(slot));
      return Hands[seat * Game.MaxHand + slot];
    }
  }

  /// <summary>
  /// One game with its bot. Think on another thread, as with Task.Run, to keep the frames coming.
  /// Meanwhile that game refuses other calls, and the token or Dispose ends the thinking.
  /// </summary>
  public sealed class Game : IDisposable {
    public const int MaxCells = 64, MaxHand = 35;

    /// <param name="deal">Picks the stones if the game deals them.</param>
    public Game(uint deal = 0) {
      Status status = boxilies_new_game(deal, out handle);
      if (status != Status.Ok)
        throw Refusal(status);
    }

    /// <summary>Starts another game. A hand has a row of four arrows for each stone, north
    /// first.</summary>
    public void SetRules(int columns, int rows, int[,] firstHand, int[,] secondHand,
                         ulong holes = 0, Rotation rotation = Rotation.AnyTurn,
                         bool handsScore = false) {
      var rules = new Rules { Columns = columns,
                              Rows = rows,
                              Holes = holes,
                              Rotation = rotation,
                              HandsScore = handsScore,
                              FirstSize = firstHand.GetLength(0),
                              SecondSize = secondHand.GetLength(0),
                              Arrows = new int[2 * MaxHand * 4] };
      CopyHand(firstHand, rules.Arrows, 0);
      CopyHand(secondHand, rules.Arrows, 1);
      Call(() => boxilies_set_rules(handle, ref rules));
    }

    /// <summary>The line that names this position completely. Setting it goes there.</summary>
    public string Text {
      get { return ReadText(text => boxilies_text(handle, text)); }
      set { Call(() => boxilies_set_moves(handle, Utf8(value))); }
    }

    public Position Position {
      get {
        var position = new Position();
        Call(() => boxilies_position(handle, out position));
        return position;
      }
    }

    /// <summary>The hand and slot that the stone on a cell came from. False if there is
    /// none.</summary>
    public bool StoneOn(int cell, out int seat, out int slot) {
      int hand = 0, place = 0;
      Call(() => boxilies_stone_on(handle, cell, out hand, out place));
      seat = hand;
      slot = place;
      return seat != Stone.Empty;
    }

    public void Play(Move move) => Call(() => boxilies_play(handle, move));

    public void Undo() => Call(() => boxilies_undo(handle));

    public Move[] LegalMoves() {
      int total = 0;
      Call(() => boxilies_legal_moves(handle, new Move[0], 0, out total));
      var moves = new Move[total];
      Call(() => boxilies_legal_moves(handle, moves, moves.Length, out total));
      return moves;
    }

    /// <summary>Bit i is set if the move would capture cell i.</summary>
    public ulong Captures(Move move) {
      ulong cells = 0;
      Call(() => boxilies_captures(handle, move, out cells));
      return cells;
    }

    /// <summary>These choose a move, and don't play it. 0 simulations is the bare
    /// network.</summary>
    public Choice Choose(int simulations = 256,
                         CancellationToken token = default(CancellationToken)) {
      var choice = new Choice();
      Call(() => boxilies_choose(handle, simulations, out choice), token);
      return choice;
    }

    public Choice ChooseInTime(double seconds,
                               CancellationToken token = default(CancellationToken)) {
      var choice = new Choice();
      Call(() => boxilies_choose_in_time(handle, seconds, out choice), token);
      return choice;
    }

    /// <summary>The move depends on the position and the seed, so draw one seed for each
    /// game.</summary>
    public Move ChooseAtLevel(double level, ulong seed,
                              CancellationToken token = default(CancellationToken)) {
      var move = new Move();
      Call(() => boxilies_choose_at_strength(handle, level, seed, out move), token);
      return move;
    }

    /// <summary>Every legal move, the best first.</summary>
    public Hint[] Hints(CancellationToken token = default(CancellationToken)) {
      var hints = new Hint[LegalMoves().Length];
      int total;
      Call(() => boxilies_hints(handle, hints, hints.Length, out total), token);
      return hints;
    }

    /// <summary>From text such as "3@b2r90". Only a legal move is parsed.</summary>
    public Move Parse(string text) {
      var move = new Move();
      Call(() => boxilies_parse_move(handle, Utf8(text), out move));
      return move;
    }

    public string Format(Move move) => ReadText(text => boxilies_format_move(handle, move, text));

    public void Dispose() {
      if (Interlocked.Exchange(ref isClosed, 1) == 1)
        return;
      StopWhile(() => Volatile.Read(ref isBusy) == 1);
      handle.Dispose();
    }

    readonly Handle handle;
    int isBusy, isClosed;

    void Call(Func<Status> call, CancellationToken token = default(CancellationToken)) {
      if (Interlocked.Exchange(ref isBusy, 1) == 1) {
        throw new InvalidOperationException("this game is thinking on another thread");
      }
      try {
        RequireWanted(token);
        Status status;
        int isDone = 0;
        // On a thread of the pool, since this one runs it if the token was cancelled just now.
        using (token.Register(() => ThreadPool.QueueUserWorkItem(
                                  unused => StopWhile(() => Volatile.Read(ref isDone) == 0)))) {
          try {
            status = call();
          } finally {
            lock (handle) isDone = 1;
          }
        }
        if (status == Status.Stopped)
          RequireWanted(token);
        if (status != Status.Ok)
          throw Refusal(status);
      } finally {
        lock (handle) isBusy = 0;
      }
    }

    void RequireWanted(CancellationToken token) {
      if (Volatile.Read(ref isClosed) == 1)
        throw new ObjectDisposedException(nameof(Game), "the game is closed");
      token.ThrowIfCancellationRequested();
    }

    // A stop counts only once the library has begun. The lock keeps it from hitting a later call.
    void StopWhile(Func<bool> isUnderWay) {
      for (;; Thread.Sleep(1)) {
        lock (handle) {
          if (!isUnderWay())
            return;
          boxilies_stop(handle);
        }
      }
    }

    BotException Refusal(Status status) {
      var text = new byte[256];
      IntPtr cause = boxilies_error(handle);
      for (int i = 0; (text[i] = Marshal.ReadByte(cause, i)) != 0;) ++i;
      return new BotException(status, FromUtf8(text));
    }

    string ReadText(Func<byte[], Status> write) {
      var text = new byte[1024];
      Call(() => write(text));
      return FromUtf8(text);
    }

    static byte[] Utf8(string text) => Encoding.UTF8.GetBytes(text.Replace('\0', '?') + "\0");

    static string FromUtf8(byte[] text) => Encoding.UTF8.GetString(text, 0,
                                                                   Array.IndexOf(text, (byte)0));

    static void CopyHand(int[,] hand, int[] arrows, int seat) {
      if (hand.GetLength(0) > MaxHand || hand.GetLength(1) != 4) {
        throw new BotException(Status.BadArgument, "a hand has at most 35 stones, each of 4 sides");
      }
      Buffer.BlockCopy(hand, 0, arrows, seat * MaxHand * 4 * sizeof(int),
                       hand.Length * sizeof(int));
    }

    struct Rules {
      public int Columns, Rows;
      public ulong Holes;
      public Rotation Rotation;
      [MarshalAs(UnmanagedType.Bool)]
      public bool HandsScore;
      public int FirstSize, SecondSize;
      [MarshalAs(UnmanagedType.ByValArray, SizeConst = 2 * MaxHand * 4)]
      public int[] Arrows;
    }

    sealed class Handle : SafeHandle {
      public Handle() : base(IntPtr.Zero, true) {}
      public override bool IsInvalid => handle == IntPtr.Zero;
      protected override bool ReleaseHandle() {
        boxilies_free_game(handle);
        return true;
      }
    }

#if UNITY_IOS && !UNITY_EDITOR
    const string Library = "__Internal";
#else
    const string Library = "boxilies_bot";
#endif
    const CallingConvention C = CallingConvention.Cdecl;

    [DllImport(Library, CallingConvention = C)]
    static extern Status boxilies_new_game(uint deal, out Handle game);
    [DllImport(Library, CallingConvention = C)]
    static extern void boxilies_free_game(IntPtr game);
    [DllImport(Library, CallingConvention = C)]
    static extern IntPtr boxilies_error(Handle game);
    [DllImport(Library, CallingConvention = C)]
    static extern Status boxilies_set_rules(Handle game, ref Rules rules);
    [DllImport(Library, CallingConvention = C)]
    static extern Status boxilies_text(Handle game, [Out] byte[] text);
    [DllImport(Library, CallingConvention = C)]
    static extern Status boxilies_set_moves(Handle game, byte[] moves);
    [DllImport(Library, CallingConvention = C)]
    static extern Status boxilies_play(Handle game, Move move);
    [DllImport(Library, CallingConvention = C)]
    static extern Status boxilies_undo(Handle game);
    [DllImport(Library, CallingConvention = C)]
    static extern Status boxilies_position(Handle game, out Position position);
    [DllImport(Library, CallingConvention = C)]
    static extern Status boxilies_stone_on(Handle game, int cell, out int seat, out int slot);
    [DllImport(Library, CallingConvention = C)]
    static extern Status boxilies_legal_moves(Handle game, [Out] Move[] moves, int capacity,
                                              out int total);
    [DllImport(Library, CallingConvention = C)]
    static extern Status boxilies_captures(Handle game, Move move, out ulong cells);
    [DllImport(Library, CallingConvention = C)]
    static extern Status boxilies_choose(Handle game, int simulations, out Choice choice);
    [DllImport(Library, CallingConvention = C)]
    static extern Status boxilies_choose_in_time(Handle game, double seconds, out Choice choice);
    [DllImport(Library, CallingConvention = C)]
    static extern Status boxilies_choose_at_strength(Handle game, double level, ulong seed,
                                                     out Move move);
    [DllImport(Library, CallingConvention = C)]
    static extern Status boxilies_hints(Handle game, [Out] Hint[] hints, int capacity,
                                        out int total);
    [DllImport(Library, CallingConvention = C)]
    static extern int boxilies_stop(Handle game);
    [DllImport(Library, CallingConvention = C)]
    static extern Status boxilies_parse_move(Handle game, byte[] text, out Move move);
    [DllImport(Library, CallingConvention = C)]
    static extern Status boxilies_format_move(Handle game, Move move, [Out] byte[] text);
  }
}
