#include <fmt/format.h>

#include <cstdio>

#include "agents/evaluation/json.h"
#include "agents/evaluation/text.h"
#include "agents/players/names.h"
#include "cli/command.h"
#include "cli/options.h"
#include "env/game/notation.h"
#include "train/run/checkpoint_series.h"

namespace boxilies::cli {
namespace {

// One `eval` command, with its options read.
class Evaluation {
 public:
  explicit Evaluation(const Arguments& arguments)
      : arguments_(arguments),
        names_(arguments.texts("PLAYER")),
        players_(player_options_of(arguments)),
        game_(game_for(arguments.text("--game"), names_, players_)),
        execution_(execution_of(arguments)) {
    read("--positions", 1, 1'000'000, grading_.positions);
    read("--mistakes", 0, 1000, grading_.mistakes);
    read("--games", 1, 1'000'000, matches_.games);
    read("--opening-plies", 0, kMaxCells, matches_.opening_plies);
  }

  void prove() const {
    refuse_options(arguments_, "--prove",
                   {"--checkpoints", "--positions", "--mistakes", "--games", "--opening-plies"});
    const Line start =
        parse_line(game_, start_of(arguments_, game_), arguments_.text("--moves").value_or(""));
    ProofOptions options = {.ignores_covered_sides = true, .seat = seat_of(arguments_)};
    options.progress = [reporter = Reporter()](int seat, int walked, int openings) mutable {
      reporter.report(fmt::format("As {} player: {} of {} openings walked",
                                  seat == 0 ? "first" : "second", walked, openings));
    };

    for (const Entrant& entrant : entrants()) prove_one(entrant, start, options);
  }

  void compare_run() const {
    refuse_options(arguments_, "--checkpoints", {"--moves", "--deal", "--seat", "--mistakes"});
    if (names_.size() > 1) throw InputError("--checkpoints takes one run folder");
    const auto [checkpoints, damaged] =
        CheckpointSeries(names_[0]).players(game_, players_.simulations);
    const Comparison comparison =
        compare_checkpoints(game_, checkpoints, grading_.positions, matches_, execution_);
    Json json = json_of(comparison);
    json["skipped"] = Json::array();
    for (const auto& [path, cause] : damaged) {
      fmt::print(stderr, "note: {} is skipped: {}\n", path.string(), cause);
      json["skipped"].push_back(path.string());
    }
    print(names_[0], json, text_of(comparison));
  }

  void grade() const {
    refuse_options(arguments_, "grading one player",
                   {"--moves", "--deal", "--seat", "--games", "--opening-plies"});
    const Grade result = grade_player(game_, entrants()[0].factory, grading_, execution_);
    print(names_[0], json_of(game_, result), text_of(game_, result));
  }

  void play_matches() const {
    refuse_options(arguments_, "matches",
                   {"--moves", "--deal", "--seat", "--positions", "--mistakes"});
    const Tournament tournament = play_tournament(game_, entrants(), matches_, execution_);
    print_result(arguments_, json_of(tournament), text_of(tournament));
  }

 private:
  void read(const std::string& option, int least, int most, int& value) const {
    value = arguments_.whole_number(option, least, most).value_or(value);
  }

  // People get the first seat's result at once, as the second takes ten times as long.
  void prove_one(const Entrant& entrant, const Line& start, ProofOptions options) const {
    const bool by_seat = !options.seat && !arguments_.has("--json") && start.moves.empty();
    if (by_seat) options.seat = 0;
    const Proof proof = prove_player(game_, entrant.factory, start, options, execution_);
    print(entrant.name, json_of(game_, proof), text_of(game_, proof));
    std::fflush(stdout);
    if (!by_seat) return;
    options.seat = 1;
    fmt::print("{}",
               text_of(game_, prove_player(game_, entrant.factory, start, options, execution_)));
  }

  std::vector<Entrant> entrants() const {
    std::vector<Entrant> all;
    all.reserve(names_.size());
    for (const std::string& name : names_) {
      all.push_back({name, named_player(name, game_, players_)});
    }
    return all;
  }

  void print(const std::string& name, const Json& result, const std::string& text) const {
    Json json = {{"player", name}};
    std::string title = name;
    if (names_bot(name)) {
      json["simulations"] = players_.simulations;
      title += fmt::format(" with {} simulations", players_.simulations);
    }
    json.update(result);
    print_result(arguments_, json, title + "\n\n" + text);
  }

  const Arguments& arguments_;
  std::vector<std::string> names_;
  PlayerOptions players_;
  Game game_;
  ExecutionOptions execution_;
  GradeOptions grading_;
  MatchOptions matches_;
};

int run_eval(const Arguments& arguments) {
  const Evaluation evaluation(arguments);
  if (arguments.has("--prove")) {
    evaluation.prove();
  } else if (arguments.has("--checkpoints")) {
    evaluation.compare_run();
  } else if (arguments.texts("PLAYER").size() == 1) {
    evaluation.grade();
  } else {
    evaluation.play_matches();
  }
  return kSuccess;
}

const bool kEvalAdded = add_command(
    {"eval",
     "Grade a player against the truth, or rate several by matches",
     {{"PLAYER", "", "random, greedy, rollout:N, perfect, a level, a bot file or a run folder",
       true, true},
      kGameOption,
      {"--prove", "", "Walk every line that an opponent could play, and report the worst"},
      {"--checkpoints", "", "Rate and grade each kept checkpoint of a run folder"},
      kSimulationsOption,
      kBotOption,
      {"--positions", "N",
       fmt::format("At most so many to grade from each source (default: {})",
                   GradeOptions().positions)},
      {"--mistakes", "N",
       fmt::format("The worst to show from each source (default: {})", GradeOptions().mistakes)},
      {"--games", "N", fmt::format("In each match (default: {})", MatchOptions().games)},
      {"--opening-plies", "N",
       fmt::format("Random moves that start each game of a match (default: {})",
                   MatchOptions().opening_plies)},
      {"--moves", "\"...\"", "The position that --prove starts from (default: the start)"},
      {"--seat", "first|second", "The only seat that --prove looks at (default: both)"},
      kDealOption,
      kSeedOption,
      kThreadsOption,
      kJsonOption},
     run_eval});

}  // namespace
}  // namespace boxilies::cli
