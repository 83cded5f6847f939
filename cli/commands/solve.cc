#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "agents/io/names.h"
#include "agents/solver/solver.h"
#include "cli/options.h"
#include "cli/training.h"
#include "env/game/notation.h"
#include "env/game/rules.h"
#include "evaluate/report/text.h"
#include "evaluate/truth/positions_file.h"
#include "evaluate/truth/solutions.h"

namespace boxilies::cli {
namespace {

constexpr double kSecondsPerReport = 2;

std::string margin_text(Bounds margin) {
  if (margin.is_exact()) return margin.lower == 0 ? "0" : fmt::format("{:+}", margin.lower);
  return fmt::format("between {:+} and {:+}", margin.lower, margin.upper);
}

std::string verdict_text(const State& state, Bounds margin) {
  const char* const mover = state.seat() == 0 ? "The first player" : "The second player";
  if (!margin.is_exact()) {
    return fmt::format("Not solved in time. {} is to move, and the margin is proved to be {}.",
                       mover, margin_text(margin));
  }
  return fmt::format("{} is to move and {}.", mover, result_text(margin.lower));
}

// The moves in groups of equal margins, best first.
std::vector<std::string> grouped_moves(const Game& game, std::vector<SolvedMove> moves) {
  std::ranges::stable_sort(moves, std::greater(), [](const SolvedMove& solved) {
    return std::pair(solved.margin.lower, solved.margin.upper);
  });
  std::vector<std::string> groups;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    if (i == 0 || moves[i].margin != moves[i - 1].margin) {
      groups.push_back("Margin " + margin_text(moves[i].margin) + ":");
    }
    groups.back() += " " + format_move(game, moves[i].move);
  }
  return groups;
}

Json solution_json(const Game& game, const Solution& solution) {
  const bool exact = solution.margin.is_exact();
  Json json = {{"margin", nullptr}, {"best", nullptr}, {"exact", exact}};
  if (exact) json["margin"] = solution.margin.lower;
  if (!exact) json["bounds"] = {solution.margin.lower, solution.margin.upper};
  if (solution.best) json[exact ? "best" : "safest"] = format_move(game, *solution.best);
  if (!solution.moves.empty()) json["margins"] = Json::object();
  for (const auto& [move, margin] : solution.moves) {
    if (margin.is_exact()) {
      json["margins"][format_move(game, move)] = margin.lower;
    } else {
      json["move_bounds"][format_move(game, move)] = {margin.lower, margin.upper};
    }
  }
  return json;
}

SolverLimits reporting_limits(double seconds) {
  return {.seconds = seconds,
          .check_cancelled =
              [] {
                if (is_asked_to_stop()) throw SolverStopped();
              },
          .progress =
              [next = kSecondsPerReport](const SolverProgress& progress) mutable {
                if (progress.seconds < next) return;
                next += kSecondsPerReport;
                fmt::print(stderr, "{:.0f} s, {:.0f} million positions: the margin is {}\n",
                           progress.seconds, static_cast<double>(progress.nodes) / 1e6,
                           margin_text(progress.margin));
              }};
}

// Empty if the time is up first.
std::string best_line_text(Solver& solver, const State& state, Move best) {
  try {
    std::vector<Move> line = solver.best_line(after(solver.game(), state, best));
    line.insert(line.begin(), best);
    return format_moves(solver.game(), line);
  } catch (const SolverStopped&) {
    return "";
  }
}

class SolveCommand : public GameCommand {
 public:
  explicit SolveCommand(CLI::App& parser) : GameCommand(parser) {
    add_game();
    add_positions();
    add_text("--from", "FILE", from_, "Solve the position on each line, side by side");
    parser.add_flag("--all", all_, "Also give the margin of every legal move");
    add_time_limit(seconds_, "For each position; then the answer is what was proved");
    add_number("--memory", "MB", megabytes_, 1, 1 << 20, "The most that the table may take");
    add_threads();
    add_json();
  }

  int run() override {
    const Game game = game_for(game_name_, {});
    if (from_) return solve_file(game);
    Solver solver(game, megabytes_ << 20, execution_.threads, run_on_new_threads);
    const auto answer = [&](const Line& line) {
      solver.limit(reporting_limits(seconds_));
      catch_stop_signals();
      const State& state = line.state;
      Answer found =
          answer_of(game, state, all_ ? solver.solve_all(state) : solver.solve(state), &solver);
      release_stop_signals();
      if (!is_asked_to_stop()) return found;
      print_result(found.json, found.text + "\n");
      throw Cancelled();
    };
    try {
      return answer_positions(game, answer);
    } catch (const Cancelled&) {
      return kFailure;
    }
  }

 private:
  int solve_file(const Game& game) {
    refuse("--from", {"--moves", "--stdin", "--deal"});
    const auto [lines, numbers, errors] = read_positions(*from_, game, [&](const Line& line) {
      if (!has("--time-limit")) check_within_reach(*line.game, line.state);
    });
    for (const InputError& error : errors) print_note(error.what());
    execution_.check_cancelled = [] {
      show_life();
      check_stop_signals();
    };
    catch_stop_signals();
    const std::vector<Solution> solutions = solve_lines(
        lines, {.all_moves = all_, .seconds_each = seconds_, .memory_bytes = megabytes_ << 20},
        execution_);
    release_stop_signals();
    for (std::size_t i = 0; i < lines.size(); ++i) {
      Answer answer = answer_of(*lines[i].game, lines[i].state, solutions[i], nullptr);
      answer.json["number"] = numbers[i];
      answer.json["text"] = format_position(*lines[i].game, lines[i]);
      print_result(answer.json, fmt::format("line {}: {}\n", numbers[i], answer.text));
    }
    if (is_asked_to_stop()) return kFailure;
    return errors.empty() ? kSuccess : kBadInput;
  }

  // With a solver, it has the best line.
  Answer answer_of(const Game& game, const State& state, const Solution& solution,
                   Solver* solver) const {
    Answer answer = {solution_json(game, solution), verdict_text(state, solution.margin)};
    const char* const gap = stdin_ || from_ ? " " : "\n";
    if (solution.best && solution.margin.is_exact()) {
      const std::string line =
          solver != nullptr ? best_line_text(*solver, state, *solution.best) : "";
      if (!line.empty()) answer.json["line"] = line;
      answer.text += gap + (line.empty() ? "Best move: " + format_move(game, *solution.best)
                                         : "Best line: " + line);
    } else if (solution.best) {
      answer.text += fmt::format("{}{} makes sure of {:+}.", gap, format_move(game, *solution.best),
                                 solution.margin.lower);
    }
    for (const std::string& group : grouped_moves(game, solution.moves)) answer.text += gap + group;
    return answer;
  }

  std::optional<std::string> from_;
  bool all_ = false;
  double seconds_ = 60;
  std::size_t megabytes_ = kDefaultSolverBytes >> 20;
};

const bool kSolveAdded = add_command<SolveCommand>("solve", "Find the exact result of a position");

}  // namespace
}  // namespace boxilies::cli
