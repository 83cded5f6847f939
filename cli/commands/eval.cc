#include <fmt/format.h>

#include <cstdio>

#include "agents/io/names.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cli/training.h"
#include "evaluate/matches/records.h"
#include "evaluate/report/json.h"
#include "evaluate/report/text.h"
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
    players_.solver_limits.check_cancelled = execution_.check_cancelled = [] {
      show_life();
      check_stop_signals();
    };
    for (const std::string& name : names_) specs_.push_back(parse_player(name, players_));
    check_player_options(arguments, specs_, game_);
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
        parse_position(game_, arguments_.text("--moves").value_or(""), deal_of(arguments_, game_));
    ProofOptions options = {.seat = seat_of(arguments_)};
    options.progress = [](int seat, int walked, int openings) {
      report_progress(fmt::format("As {} player: {} of {} openings walked",
                                  seat == 0 ? "first" : "second", walked, openings));
    };

    const std::vector<Entrant> players = entrants();
    for (std::size_t i = 0; i < players.size(); ++i) {
      prove_one(i, players[i].factory, start, options);
    }
  }

  void compare_run() const {
    refuse_options(arguments_, "--checkpoints",
                   {"--moves", "--deal", "--seat", "--mistakes", "--until-decided", "--records"});
    if (names_.size() > 1) throw InputError("--checkpoints takes one run folder");
    const auto [checkpoints, damaged] = CheckpointSeries(specs_[0].name).players(game_, specs_[0]);
    const Comparison comparison =
        compare_checkpoints(game_, checkpoints, grading_.positions, matches_, execution_);
    Json json = json_of(comparison);
    json["skipped"] = Json::array();
    for (const auto& [path, cause] : damaged) {
      print_note(fmt::format("{} is skipped: {}", path.string(), cause));
      json["skipped"].push_back(path.string());
    }
    print(0, json, text_of(comparison));
  }

  void grade() const {
    refuse_options(arguments_, "grading one player", {"--moves", "--deal", "--seat"});
    refuse_match_options("grading one player");
    const Grade result = grade_player(game_, entrants()[0].factory, grading_, execution_);
    print(0, json_of(game_, result), text_of(game_, result));
  }

  void grade_jointly() const {
    refuse_options(arguments_, "grading several players",
                   {"--moves", "--deal", "--seat", "--mistakes"});
    refuse_match_options("--positions");
    const JointGrade result = grade_together(game_, entrants(), grading_.positions, execution_);
    print_result(arguments_, json_of(result), text_of(result) + solver_notes());
  }

  int play_matches() const {
    refuse_options(arguments_, "matches", {"--moves", "--deal", "--seat", "--mistakes"});
    const std::vector<Entrant> players = entrants();
    check_match_options(game_, matches_);
    std::optional<RecordsFile> records;
    if (const auto path = arguments_.text("--records")) records.emplace(*path, print_note);
    const auto on_game = [&](const std::string& player, const std::string& opponent,
                             const PlayedGame& played) {
      if (records) records->append(game_, player, opponent, played);
      report_progress(fmt::format("{} against {}: {} games", player, opponent,
                                  2 * played.pair + played.seat + 1));
    };
    MatchOptions options = matches_;
    options.keeps_cut_short = true;
    catch_stop_signals();
    const Tournament tournament = play_tournament(game_, players, options, execution_, on_game);
    release_stop_signals();
    print_result(arguments_, json_of(tournament), text_of(tournament) + solver_notes());
    flush_output();
    if (!tournament.failure().empty()) throw InputError(tournament.failure());
    return tournament.is_cut_short() ? kFailure : kSuccess;
  }

 private:
  void read(const std::string& option, int least, int most, int& value) const {
    value = arguments_.whole_number(option, least, most).value_or(value);
  }

  void refuse_match_options(const std::string& mode) const {
    refuse_options(arguments_, mode,
                   {"--games", "--opening-plies", "--openings", "--until-decided", "--records"});
  }

  bool has_solver(std::size_t player) const {
    PlayerOptions options = specs_[player].options;
    // A run's checkpoints are not its bot, which may even be damaged.
    if (specs_[player].kind == PlayerKind::kBot && !arguments_.has("--checkpoints")) {
      options.usual_endgame = usual_endgame_of(bot_of(specs_[player]));
    }
    return options.endgame_cells() != 0;
  }

  std::string solver_notes() const {
    std::string notes;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (!has_solver(i)) continue;
      notes += names_[i] + " has the solver in the endgame; the option endgame=0 takes it away.\n";
    }
    return notes;
  }

  // People get the first seat's result at once, as the second takes ten times as long.
  void prove_one(std::size_t index, const PlayerFactory& player, const Line& start,
                 ProofOptions options) const {
    const bool by_seat = !options.seat && !arguments_.has("--json") && start.state.ply == 0;
    if (by_seat) options.seat = 0;
    options.ignores_covered_sides = specs_[index].kind != PlayerKind::kProgram;
    const Proof proof = prove_player(game_, player, start, options, execution_);
    print(index, json_of(game_, proof), text_of(game_, proof));
    flush_output();
    if (!by_seat) return;
    options.seat = 1;
    fmt::print("{}", text_of(game_, prove_player(game_, player, start, options, execution_)));
  }

  std::vector<Entrant> entrants() const {
    std::vector<Entrant> all;
    all.reserve(names_.size());
    for (std::size_t i = 0; i < names_.size(); ++i) {
      all.push_back({names_[i], load_player(specs_[i], game_)});
    }
    return all;
  }

  void print(std::size_t player, const Json& result, const std::string& text) const {
    std::string title = names_[player];
    Json json = {{"player", title}};
    const PlayerSpec& spec = specs_[player];
    if (spec.kind == PlayerKind::kBot && !spec.options.seconds) {
      json["simulations"] = spec.options.simulations;
      title += fmt::format(" with {} simulations", spec.options.simulations);
    }
    if (has_solver(player)) title += ", and the solver in the endgame";
    json.update(result);
    print_result(arguments_, json, title + "\n\n" + text);
  }

  const Arguments& arguments_;
  std::vector<std::string> names_;
  PlayerOptions players_;
  std::vector<PlayerSpec> specs_;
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
    return evaluation.play_matches();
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
