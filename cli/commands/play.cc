#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <random>

#include "agents/engine/engine.h"
#include "agents/io/bot_file.h"
#include "agents/io/names.h"
#include "cli/options.h"
#include "env/game/notation.h"
#include "env/game/rules.h"
#include "env/io/drawing.h"
#include "env/io/text.h"
#include "env/io/unicode.h"
#include "evaluate/report/text.h"

namespace boxilies::cli {
namespace {

constexpr const char* kPlayHelp =
    "  3@b2      put stone 3 on b2\n"
    "  3@b2r90   the same, turned clockwise: r90, r180 or r270\n"
    "  3         show stone 3 in each of its turns\n"
    "  hint      the best moves\n"
    "  undo      take your last move back\n"
    "  quit      stop, and print the moves\n";

std::string result_in_words(float margin, bool exact) {
  return exact ? result_text(static_cast<int>(margin)) : fmt::format("about {:+.1f}", margin);
}

class TerminalGame {
 public:
  struct Setup {
    std::string opponent_name;
    int seat = 0;
    std::uint64_t seed = 0;
    bool colour = false;
  };

  // The engine's player is the opponent.
  TerminalGame(Engine engine, Setup setup) : engine_(std::move(engine)), setup_(std::move(setup)) {}

  // Until the game is over, or the user quits or ends the input.
  void run() {
    fmt::print("You are {} and play {}, against {}. Type:\n{}", mark_of(setup_.seat),
               setup_.seat == 0 ? "first" : "second", setup_.opponent_name, kPlayHelp);
    LineReader input(std::cin);
    while (!state().is_over()) {
      if (state().seat() != setup_.seat) {
        make(engine_.choose(setup_.seed).move);
      } else if (!take_turn(input)) {
        return;
      }
    }
    draw();
    const int margin = margin_for(game(), state(), setup_.seat);
    if (margin != 0) fmt::print("{}\n", margin > 0 ? "You win!" : "You lose.");
  }

  void print_moves() const {
    const std::string moves = format_moves(game(), engine_.line().moves);
    const std::string text = format_position(game(), engine_.line());
    if (game().deals_stones()) fmt::print("Deal: {}\n", state().deal);
    if (engine_.line().first_ply() == 0) fmt::print("Moves: {}\n", moves);
    if (text != moves) fmt::print("Position: {}\n", text);
  }

 private:
  // Returns false if the user leaves.
  bool take_turn(LineReader& input) {
    draw();
    for (const int ply = state().ply; state().ply == ply;) {
      fmt::print("{}> ", mark_of(setup_.seat));
      flush_output();
      try {
        const std::optional<std::string> line = input.next();
        if (!line || isatty(STDIN_FILENO) == 0) fmt::print("\n");
        const std::string word = lower_case(trimmed(line.value_or("quit")));
        if (word == "quit" || word == "q" || word == "exit") return false;
        obey(word);
      } catch (const InputError& error) {
        fmt::print("{}\n", error.what());
      }
    }
    return true;
  }

  void obey(const std::string& word) {
    if (word.empty() || word == "help" || word == "?") {
      fmt::print("{}", kPlayHelp);
    } else if (word == "hint" || word == "h") {
      hint();
    } else if (word == "undo" || word == "u") {
      undo();
    } else if (const std::optional<std::int64_t> number = parse_whole_number(word)) {
      show_turns(*number);
    } else {
      make(engine_.parse_move(word));
    }
  }

  void make(Move move) {
    const bool by_user = state().seat() == setup_.seat;
    const Bits captured = engine_.play(move);
    std::string taken;
    for (const int cell : Members(captured)) {
      taken.append(taken.empty() ? " and took " : ", ").append(cell_name(game(), cell));
    }
    fmt::print("{} played {}{}.\n", by_user ? "You" : setup_.opponent_name,
               format_move(game(), move), taken);
  }

  void undo() {
    if (engine_.line().moves.size() < 2) throw InputError("you have no move to take back");
    engine_.undo();
    engine_.undo();
  }

  void hint() const {
    constexpr std::size_t kShown = 5;
    const Analysis analysis = engine_.hints();
    fmt::print("{}\n", analysis.exact ? "The best moves, with perfect play from here on:"
                                      : "The best moves, by an estimate of your final lead:");
    for (std::size_t i = 0; i < std::min(kShown, analysis.moves.size()); ++i) {
      fmt::print("  {:<10} {}\n", format_move(game(), analysis.moves[i].move),
                 result_in_words(analysis.moves[i].margin, analysis.exact));
    }
  }

  void show_turns(std::int64_t number) const {
    const int slot = number < 1 || number > kMaxHand ? kMaxHand : static_cast<int>(number) - 1;
    if (!contains(state().my_hand, slot)) {
      throw InputError(fmt::format("you hold no stone {}", number));
    }
    fmt::print("{}", draw_turns(game(), state(), slot, {.colour = setup_.colour}));
  }

  // The cells that the last move filled and captured.
  Bits changed() const {
    const Line& line = engine_.line();
    if (line.moves.empty()) return 0;
    const State before = start_of_line(game(), line, static_cast<int>(line.moves.size()) - 1).state;
    return captured_by(game(), before, line.moves.back()) | bit(line.moves.back().cell);
  }

  void draw() const {
    fmt::print("\n{}", draw_position(game(), state(), {setup_.colour, changed()}));
  }

  const Game& game() const { return engine_.game(); }
  const State& state() const { return engine_.state(); }

  Engine engine_;
  Setup setup_;
};

bool terminal_takes_colour() {
  const auto variable = [](const char* name) {
    const char* const value = std::getenv(name);
    return std::string(value == nullptr ? "" : value);
  };
  return isatty(STDOUT_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

class PlayCommand : public GameCommand {
 public:
  explicit PlayCommand(CLI::App& parser) : GameCommand(parser) {
    add_text(
        "PLAYER", "", player_,
        "Your opponent: a level, another player, a bot file or a run folder (default: medium)");
    add_game();
    add_seat("Whether you start (default: first)");
    add_moves();
    add_player_options();
    add_time_limit(hint_seconds_, "What the solver may spend on a hint");
    add_deal("Which stones a game with `stones: random` deals (default: any)");
    execution_.seed = std::random_device()();
    add_seed("Repeats the deal and the opponent's choices (default: any)");
  }

  int run() override {
    const Game game = game_for(game_name_, {&player_, has("PLAYER") ? 1U : 0U}, players_);
    const PlayerSpec opponent =
        has("PLAYER") ? parse_player(player_, players_) : parse_built_in(player_, players_);
    check_options(opponent, game);
    if (!searches_with_bot(opponent, game) && players_.simulations != kDefaultSimulations) {
      throw InputError(
          "--simulations would have no effect, as this opponent is no bot and consults none");
    }
    // Hints have a use for --bot, whoever the opponent is.
    const Weights bot = bot_of(opponent);
    const Weights adviser =
        players_.bot ? load_bot(*players_.bot) : (bot.model ? master_bot() : bot);
    Engine engine(game, adviser, {.solver_seconds = hint_seconds_});
    DealOptions deal = deal_for(game);
    deal.fresh = scramble(execution_.seed) >> 33;
    engine.set_position(moves_, deal);
    engine.set_player(make_player(opponent, game, bot));
    TerminalGame match(std::move(engine),
                       {player_, seat_.value_or(0), execution_.seed, terminal_takes_colour()});
    try {
      match.run();
    } catch (const InputError&) {
      match.print_moves();
      throw;
    }
    match.print_moves();
    return kSuccess;
  }

 private:
  std::string player_ = "medium";
  double hint_seconds_ = kHintSeconds;
};

const bool kPlayAdded = add_command<PlayCommand>("play", "Play in the terminal");

}  // namespace
}  // namespace boxilies::cli
