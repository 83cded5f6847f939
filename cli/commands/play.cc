#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <random>

#include "agents/io/bot_file.h"
#include "agents/io/names.h"
#include "agents/players/analysis.h"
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
    Game game;
    std::string opponent_name;
    std::unique_ptr<Player> opponent;
    Weights bot;
    double hint_seconds = 0;
    int seat = 0;
    std::uint64_t seed = 0;
    bool colour = false;
  };

  TerminalGame(Setup setup, Line line)
      : setup_(std::move(setup)), line_(std::move(line)), seeds_(setup_.seed) {
    rewind_to(line_.moves.size());
  }

  // Until the game is over, or the user quits or ends the input.
  void run() {
    fmt::print("You are {} and play {}, against {}. Type:\n{}", mark_of(setup_.seat),
               setup_.seat == 0 ? "first" : "second", setup_.opponent_name, kPlayHelp);
    LineReader input(std::cin);
    while (!line_.state.is_over()) {
      if (line_.state.seat() != setup_.seat) {
        make(setup_.opponent->choose_one(line_, seeds_()).move);
      } else if (!take_turn(input)) {
        return;
      }
    }
    draw();
    const int lead = margin_for(setup_.game, line_.state, setup_.seat);
    if (lead != 0) fmt::print("{}\n", lead > 0 ? "You win!" : "You lose.");
  }

  void print_moves() const {
    const std::string moves = format_moves(setup_.game, line_.moves);
    const std::string text = format_position(setup_.game, line_);
    if (setup_.game.deals_stones()) fmt::print("Deal: {}\n", line_.state.deal);
    if (line_.first_ply() == 0) fmt::print("Moves: {}\n", moves);
    if (text != moves) fmt::print("Position: {}\n", text);
  }

 private:
  // Returns false if the user leaves.
  bool take_turn(LineReader& input) {
    draw();
    for (const int ply = line_.state.ply; line_.state.ply == ply;) {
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
      make(parse_move(setup_.game, line_.state, word));
    }
  }

  void make(Move move) {
    const bool by_user = line_.state.seat() == setup_.seat;
    const Bits captured = extend(setup_.game, line_, move);
    changed_ = captured | bit(move.cell);
    std::string taken;
    for (const int cell : Members(captured)) {
      taken.append(taken.empty() ? " and took " : ", ").append(cell_name(setup_.game, cell));
    }
    fmt::print("{} played {}{}.\n", by_user ? "You" : setup_.opponent_name,
               format_move(setup_.game, move), taken);
  }

  void undo() {
    if (line_.moves.size() < 2) throw InputError("you have no move to take back");
    rewind_to(line_.moves.size() - 2);
  }

  void rewind_to(std::size_t kept) {
    const std::vector<Move> moves = line_.moves;
    line_ = start_of_line(setup_.game, line_, 0);
    changed_ = 0;
    for (const Move move : std::span(moves).first(kept)) {
      changed_ = extend(setup_.game, line_, move) | bit(move.cell);
    }
  }

  void hint() const {
    constexpr std::size_t kShown = 5;
    const Analysis analysis =
        analyse(setup_.game, line_.state, setup_.bot, {.solver_seconds = setup_.hint_seconds});
    fmt::print("{}\n", analysis.exact ? "The best moves, with perfect play from here on:"
                                      : "The best moves, by an estimate of your final lead:");
    for (std::size_t i = 0; i < std::min(kShown, analysis.moves.size()); ++i) {
      fmt::print("  {:<10} {}\n", format_move(setup_.game, analysis.moves[i].move),
                 result_in_words(analysis.moves[i].margin, analysis.exact));
    }
  }

  void show_turns(std::int64_t number) const {
    const int slot = number < 1 || number > kMaxHand ? kMaxHand : static_cast<int>(number) - 1;
    if (!contains(line_.state.my_hand, slot)) {
      throw InputError(fmt::format("you hold no stone {}", number));
    }
    fmt::print("{}", draw_turns(setup_.game, line_.state, slot, {.colour = setup_.colour}));
  }

  void draw() const {
    fmt::print("\n{}", draw_position(setup_.game, line_.state, {setup_.colour, changed_}));
  }

  Setup setup_;
  Line line_;
  Random seeds_;
  Bits changed_ = 0;  // By the last move.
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
    const Weights adviser = players_.bot ? load_bot(*players_.bot) : bot;
    check_can_play(adviser, game);
    const std::uint64_t seed = execution_.seed;
    DealOptions deal = deal_for(game);
    deal.fresh = scramble(seed) >> 33;
    Line line = parse_position(game, moves_, deal);
    TerminalGame match({game, player_, make_player(opponent, game, bot)(), adviser, hint_seconds_,
                        seat_.value_or(0), seed, terminal_takes_colour()},
                       std::move(line));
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
