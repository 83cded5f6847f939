#include <fmt/format.h>

#include <cstdio>

#include "agents/io/bot_file.h"
#include "agents/io/names.h"
#include "cli/options.h"
#include "cli/training.h"
#include "env/io/games_file.h"
#include "evaluate/matches/records.h"
#include "evaluate/report/json.h"
#include "evaluate/report/text.h"
#include "train/run/checkpoint_series.h"

namespace boxilies::cli {
namespace {

class EvalCommand : public GameCommand {
 public:
  explicit EvalCommand(CLI::App& parser) : GameCommand(parser) {
    add_list("PLAYER", "", names_, kPlayerHelp);
    parser.get_option("PLAYER")->required();
    add_game(
        "A preset or a game file; or a set: any, or a list such as standard,ring (default: the "
        "bot's own game, else standard)");
    parser.add_flag("--prove", "Walk every line that an opponent could play, and report the worst");
    parser.add_flag("--checkpoints", "Rate and grade each kept checkpoint of a run folder");
    add_player_options();
    add_number("--positions", "N", grading_.positions, 1, 1'000'000,
               "At most so many to grade from each source; with several players, grade them on the "
               "same ones");
    add_number("--mistakes", "N", grading_.mistakes, 0, 1000, "The worst to show from each source");
    add_number("--games", "N", matches_.games, 1, 1'000'000,
               fmt::format("In each match (default: {}; with --until-decided at most {})",
                           kUsualGames, kUsualGamesUntilDecided));
    parser.add_flag("--until-decided", matches_.until_decided,
                    "End a match as soon as a sequential test can say who is stronger");
    add_text("--openings", "random|balanced|FILE", openings_,
             "Balanced ones leave the result in doubt. A file has a position on each line "
             "(default: random)");
    parser.add_flag("--all-pairs", matches_.all_pairs,
                    "Play every pair, even among more than eight players");
    add_number(
        "--opening-plies", "N", matches_.opening_plies, 0, kMaxCells,
        "The moves in an opening (default: 2, and more if they are balanced on a large board)");
    add_text("--records", "FILE", records_, "Write every game of the matches, as a line of JSON");
    add_moves("The position that --prove starts from (default: the start)");
    add_seat("The only seat that --prove looks at (default: both)");
    add_deal();
    add_seed();
    add_threads();
    add_json();
  }

  int run() override {
    games_ = game_name_ ? load_games(*game_name_) : usual_games();
    game_ = games_.largest();
    players_.solver_limits.check_cancelled = execution_.check_cancelled = [] {
      show_life();
      check_stop_signals();
    };
    for (const std::string& name : names_) specs_.push_back(parse_player(name, players_));
    check_player_options(specs_, game_);
    matches_.openings = opening_kind_named(openings_).value_or(OpeningKind::kGiven);
    if (matches_.openings == OpeningKind::kGiven)
      matches_.given_openings = read_openings(openings_, games_);

    if (has("--prove")) {
      prove();
    } else if (has("--checkpoints")) {
      compare_run();
    } else if (names_.size() == 1) {
      grade();
    } else if (has("--positions")) {
      grade_jointly();
    } else {
      return play_matches();
    }
    return kSuccess;
  }

 private:
  // A user's model may be for a set.
  Games usual_games() const {
    const PlayerSpec first = parse_player(names_[0], players_);
    return first.model.empty() ? game_for(game_name_, names_, players_) : own_games(bot_of(first));
  }

  void prove() const {
    refuse("--prove", {"--checkpoints", "--positions", "--mistakes"});
    refuse_match_options("--prove");
    if (!games_.is_one()) throw InputError("--prove needs one game, and this is a set of games");
    const Line start = parse_position(game_, moves_, deal_for(game_));
    ProofOptions options = {.seat = seat_};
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
    refuse("--checkpoints",
           {"--moves", "--deal", "--seat", "--mistakes", "--until-decided", "--records"});
    if (names_.size() > 1) throw InputError("--checkpoints takes one run folder");
    const auto [checkpoints, damaged] = CheckpointSeries(specs_[0].name).players(games_, specs_[0]);
    const Comparison comparison =
        compare_checkpoints(games_, checkpoints, grading_.positions, matches_, execution_);
    Json json = json_of(comparison);
    json["skipped"] = Json::array();
    for (const auto& [path, cause] : damaged) {
      print_note(fmt::format("{} is skipped: {}", path.string(), cause));
      json["skipped"].push_back(path.string());
    }
    print(0, json, text_of(comparison));
  }

  void grade() const {
    refuse("grading one player", {"--moves", "--deal", "--seat"});
    refuse_match_options("grading one player");
    const Grade result = grade_player(games_, entrants()[0].factory, grading_, execution_);
    print(0, json_of(game_, result), text_of(game_, result));
  }

  void grade_jointly() const {
    refuse("grading several players", {"--moves", "--deal", "--seat", "--mistakes"});
    refuse_match_options("--positions");
    const JointGrade result = grade_together(games_, entrants(), grading_.positions, execution_);
    print_result(json_of(result), text_of(result) + solver_notes());
  }

  int play_matches() const {
    refuse("matches", {"--moves", "--deal", "--seat", "--mistakes"});
    const std::vector<Entrant> players = entrants();
    check_match_options(games_, matches_);
    std::optional<RecordsFile> records;
    if (records_) records.emplace(*records_, print_note);
    const auto on_game = [&](const std::string& player, const std::string& opponent,
                             const PlayedGame& played) {
      if (records) records->append(player, opponent, played);
      report_progress(fmt::format("{} against {}: {} games", player, opponent,
                                  2 * played.pair + played.seat + 1));
    };
    MatchOptions options = matches_;
    options.keeps_cut_short = true;
    catch_stop_signals();
    const Tournament tournament = play_tournament(games_, players, options, execution_, on_game);
    release_stop_signals();
    print_result(json_of(tournament), text_of(tournament) + solver_notes());
    if (!tournament.failure().empty()) throw InputError(tournament.failure());
    return tournament.is_cut_short() ? kFailure : kSuccess;
  }

  void refuse_match_options(const std::string& mode) const {
    refuse(mode, {"--games", "--opening-plies", "--openings", "--until-decided", "--records",
                  "--all-pairs"});
  }

  bool has_solver(std::size_t player) const {
    PlayerOptions options = specs_[player].options;
    // A run's checkpoints are not its bot, which may even be damaged.
    if (specs_[player].kind == PlayerKind::kBot && !has("--checkpoints")) {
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
    const bool by_seat = !options.seat && !json_ && start.state.ply == 0;
    if (by_seat) options.seat = 0;
    options.ignores_covered_sides = !specs_[index].runs_code();
    const Proof proof = prove_player(game_, player, start, options, execution_);
    print(index, json_of(game_, proof), text_of(game_, proof));
    if (!by_seat) return;
    options.seat = 1;
    fmt::print("{}", text_of(game_, prove_player(game_, player, start, options, execution_)));
  }

  std::vector<Entrant> entrants() const {
    std::vector<Entrant> all;
    all.reserve(names_.size());
    for (std::size_t i = 0; i < names_.size(); ++i) {
      all.push_back({names_[i], load_player(specs_[i], games_)});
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
    print_result(json, title + "\n\n" + text);
  }

  Words names_;
  std::string openings_ = "random";
  std::optional<std::string> records_;
  GradeOptions grading_;
  MatchOptions matches_;
  std::vector<PlayerSpec> specs_;
  Games games_;
  Game game_;  // Their largest.
};

const bool kEvalAdded = add_command<EvalCommand>(
    "eval", "Grade a player against the truth, or rate several by matches");

}  // namespace
}  // namespace boxilies::cli
