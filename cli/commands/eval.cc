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
    players_.solver_limits.check_cancelled = show_life;
    read("--positions", 1, 1'000'000, grading_.positions);
    read("--mistakes", 0, 1000, grading_.mistakes);
    matches_ = {.games = arguments.whole_number("--games", 1, 1'000'000),
                .opening_plies = arguments.whole_number("--opening-plies", 0, kMaxCells),
                .openings = opening_kind_named(arguments.text("--openings").value_or("random")),
                .until_decided = arguments.has("--until-decided")};
  }

  void prove() const {
    refuse_options(arguments_, "--prove", {"--checkpoints", "--positions", "--mistakes"});
    refuse_match_options("--prove");
    const Line start =
        parse_line(game_, start_of(arguments_, game_), arguments_.text("--moves").value_or(""));
    ProofOptions options = {.seat = seat_of(arguments_)};
    options.progress = [](int seat, int walked, int openings) {
      report_progress(fmt::format("As {} player: {} of {} openings walked",
                                  seat == 0 ? "first" : "second", walked, openings));
    };

    for (const Entrant& entrant : entrants()) prove_one(entrant, start, options);
  }

  void compare_run() const {
    refuse_options(arguments_, "--checkpoints",
                   {"--moves", "--deal", "--seat", "--mistakes", "--until-decided", "--records"});
    const PlayerSpec run = parse_player(names_[0], players_);
    if (names_.size() > 1) throw InputError("--checkpoints takes one run folder");
    const auto [checkpoints, damaged] = CheckpointSeries(run.name).players(game_, run.options);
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
    refuse_options(arguments_, "grading one player", {"--moves", "--deal", "--seat"});
    refuse_match_options("grading one player");
    const Grade result = grade_player(game_, entrants()[0].factory, grading_, execution_);
    print(names_[0], json_of(game_, result), text_of(game_, result));
  }

  void grade_jointly() const {
    refuse_options(arguments_, "grading several players",
                   {"--moves", "--deal", "--seat", "--mistakes"});
    refuse_match_options("--positions");
    const JointGrade result = grade_together(game_, entrants(), grading_.positions, execution_);
    print_result(arguments_, json_of(result), text_of(result) + solver_notes());
  }

  void play_matches() const {
    refuse_options(arguments_, "matches", {"--moves", "--deal", "--seat", "--mistakes"});
    const std::vector<Entrant> players = entrants();
    const std::optional<RecordsFile> records = open_records();
    const auto on_game = [&](const std::string& player, const std::string& opponent,
                             const PlayedGame& played) {
      if (records) records->append(game_, player, opponent, played);
      report_progress(fmt::format("{} against {}: {} games", player, opponent,
                                  2 * played.pair + played.seat + 1));
    };
    const Tournament tournament = play_tournament(game_, players, matches_, execution_, on_game);
    print_result(arguments_, json_of(tournament), text_of(tournament) + solver_notes());
    flush_output();
    if (!tournament.failure().empty()) throw InputError(tournament.failure());
  }

 private:
  void read(const std::string& option, int least, int most, int& value) const {
    value = arguments_.whole_number(option, least, most).value_or(value);
  }

  void refuse_match_options(const std::string& mode) const {
    refuse_options(arguments_, mode,
                   {"--games", "--opening-plies", "--openings", "--until-decided", "--records"});
  }

  std::string solver_notes() const {
    std::string notes;
    for (const std::string& name : names_) {
      if (parse_player(name, players_).options.endgame.value_or(0) == 0) continue;
      notes += name + " has the solver in the endgame; the option endgame=0 takes it away.\n";
    }
    return notes;
  }

  std::optional<RecordsFile> open_records() const {
    const std::optional<std::string> path = arguments_.text("--records");
    if (!path) return std::nullopt;
    RecordsFile records(*path);
    if (!records.set_aside().empty()) {
      fmt::print(stderr, "note: the earlier records are set aside as {}\n",
                 records.set_aside().string());
    }
    return records;
  }

  // People get the first seat's result at once, as the second takes ten times as long.
  void prove_one(const Entrant& entrant, const Line& start, ProofOptions options) const {
    const bool by_seat = !options.seat && !arguments_.has("--json") && start.moves.empty();
    if (by_seat) options.seat = 0;
    options.ignores_covered_sides =
        parse_player(entrant.name, players_).kind != PlayerKind::kEngine;
    const Proof proof = prove_player(game_, entrant.factory, start, options, execution_);
    print(entrant.name, json_of(game_, proof), text_of(game_, proof));
    flush_output();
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
    const PlayerSpec spec = parse_player(name, players_);
    if (spec.kind == PlayerKind::kBot && !spec.options.seconds) {
      json["simulations"] = spec.options.simulations;
      title += fmt::format(" with {} simulations", spec.options.simulations);
    }
    if (spec.options.endgame.value_or(0) != 0) title += ", and the solver in the endgame";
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
  } else if (arguments.has("--positions")) {
    evaluation.grade_jointly();
  } else {
    evaluation.play_matches();
  }
  return kSuccess;
}

const bool kEvalAdded = add_command(
    {"eval",
     "Grade a player against the truth, or rate several by matches",
     {{"PLAYER", "", kPlayerHelp, true, true},
      kGameOption,
      {"--prove", "", "Walk every line that an opponent could play, and report the worst"},
      {"--checkpoints", "", "Rate and grade each kept checkpoint of a run folder"},
      kSimulationsOption,
      kBotOption,
      {"--positions", "N",
       fmt::format("At most so many to grade from each source (default: {}); with several players, "
                   "grade them on the same ones",
                   GradeOptions().positions)},
      {"--mistakes", "N",
       fmt::format("The worst to show from each source (default: {})", GradeOptions().mistakes)},
      {"--games", "N",
       fmt::format("In each match (default: {}; with --until-decided at most {})", kUsualGames,
                   kUsualGamesUntilDecided)},
      {"--until-decided", "", "End a match as soon as a sequential test can say who is stronger"},
      {"--openings", "random|balanced",
       "Balanced ones leave the result in doubt (default: random)"},
      {"--opening-plies", "N",
       "The moves in an opening (default: 2, and more if they are balanced on a large board)"},
      {"--records", "FILE", "Write every game of the matches, as a line of JSON"},
      {"--moves", "\"...\"", "The position that --prove starts from (default: the start)"},
      {"--seat", "first|second", "The only seat that --prove looks at (default: both)"},
      kDealOption,
      kSeedOption,
      kThreadsOption,
      kJsonOption},
     run_eval});

}  // namespace
}  // namespace boxilies::cli
