#include <fmt/format.h>

#include <cstdio>

#include "agents/io/bot_file.h"
#include "agents/io/names.h"
#include "cli/options.h"
#include "cli/training.h"
#include "env/io/games_file.h"
#include "evaluate/matches/records.h"
#include "evaluate/report/benchmarks.h"
#include "evaluate/report/json.h"
#include "evaluate/report/text.h"
#include "evaluate/truth/positions_file.h"
#include "evaluate/truth/solutions.h"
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
    parser.add_flag("--prove")->description(
        "Walk every line that an opponent could play, and report the worst");
    parser.add_flag("--checkpoints")
        ->description("Rate and grade each kept checkpoint of a run folder");
    parser.add_flag("--exploit")->description("Search for the lines that the player answers worst");
    parser.add_flag("--suite")->description("Run the fixed benchmark of unseen games");
    add_player_options();
    add_number("--positions", "N", grading_.positions, 1, 1'000'000,
               "At most so many to grade from each source; with several players, grade them on the "
               "same ones");
    add_text("--from", "FILE", from_, "Grade on the position of each line");
    add_text("--rows", "FILE", rows_, "Write a line of JSON for each graded position");
    add_number("--mistakes", "N", grading_.mistakes, 0, 1000, "The worst to show from each source");
    add_number(
        "--games", "N", matches_.games, 1, 1'000'000,
        fmt::format(
            "In each match (default: {}; with --until-decided at most {}; with --exploit {})",
            kUsualGames, kUsualGamesUntilDecided, kUsualAttacks));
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
    add_time_limit(exploiting_.seconds, "For --exploit");
    add_number("--width", "N", exploiting_.width, 1, kMaxExploitWidth,
               "--exploit ends once it has kept so many lines at a time");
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
    if (has("--suite")) return run_suite();
    const bool has_bad_lines = from_ && read_given_positions();
    check_player_options(specs_, game_);
    matches_.openings = opening_kind_named(openings_).value_or(OpeningKind::kGiven);
    if (matches_.openings == OpeningKind::kGiven) {
      matches_.given_openings = read_openings(openings_, games_);
    }

    if (has("--exploit")) return exploit();
    if (from_) return std::max(grade_given(), has_bad_lines ? kBadInput : kSuccess);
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
  // Throws InputError for any other of the options that only some modes take.
  void take_only(const std::string& mode, Words taken, bool with_matches = false) const {
    if (with_matches) {
      taken.insert(taken.end(), {"--games", "--openings", "--opening-plies"});
    }
    taken.push_back(mode);
    for (const char* const option :
         {"--prove", "--checkpoints", "--exploit", "--suite", "--from", "--positions", "--mistakes",
          "--rows", "--games", "--openings", "--opening-plies", "--until-decided", "--records",
          "--all-pairs", "--time-limit", "--width", "--moves", "--seat", "--deal"}) {
      if (std::ranges::count(taken, option) == 0) refuse(mode, {option});
    }
  }

  void check_one_player(const std::string& mode) const {
    if (names_.size() > 1) throw InputError(mode + " takes one player");
  }

  // A user's model may be for a set.
  Games usual_games() const {
    const PlayerSpec first = parse_player(names_[0], players_);
    return first.model.empty() ? game_for(game_name_, names_, players_) : own_games(bot_of(first));
  }

  void prove() const {
    take_only("--prove", {"--moves", "--seat", "--deal"});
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
    take_only("--checkpoints", {"--positions", "--all-pairs"}, true);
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
    take_only("grading one player", {"--positions", "--mistakes", "--rows"});
    const PlayerFactory player = entrants()[0].factory;
    const std::optional<JsonLinesFile> rows = rows_file();
    const Grade result = grade_player(games_, player, grading_, execution_);
    if (rows) rows->append_each(rows_of(game_, result));
    print(0, json_of(game_, result), text_of(game_, result));
  }

  // Returns whether a line was bad.
  bool read_given_positions() {
    take_only("--from", {"--mistakes", "--rows"});
    check_one_player("--from");
    given_ = read_positions(*from_, games_, [&](const Line& line) {
      if (game_name_) check_fits(*line.game, games_);
      check_within_reach(*line.game, line.state);
    });
    for (const InputError& error : given_.errors) print_note(error.what());
    if (given_.lines.empty()) throw InputError("no line of it can be graded", {*from_});
    if (!game_name_) games_ = games_of_lines(given_.lines);
    game_ = games_.largest();
    return !given_.errors.empty();
  }

  int grade_given() const {
    const PlayerFactory player = entrants()[0].factory;
    const std::optional<JsonLinesFile> file = rows_file();
    catch_stop_signals();
    const TestResult result = grade_on(games_, given_.lines, player, grading_.mistakes, execution_);
    release_stop_signals();
    Json rows = file ? rows_of(game_, result) : Json::array();
    for (Json& row : rows) row["number"] = given_.numbers[row["index"].get<std::size_t>()];
    if (file) file->append_each(rows);
    print(0, json_of(game_, result), text_of(game_, result));
    return result.is_cut_short ? kFailure : kSuccess;
  }

  std::optional<JsonLinesFile> rows_file() const {
    if (!rows_) return std::nullopt;
    return JsonLinesFile(*rows_, "rows", R"({"source":)", print_note);
  }

  int exploit() {
    take_only("--exploit", {"--time-limit", "--width", "--records"}, true);
    check_one_player("--exploit");
    const PlayerFactory player = entrants()[0].factory;
    exploiting_.openings = matches_;
    check_match_options(games_, matches_);
    std::optional<RecordsFile> records;
    if (records_) records.emplace(*records_, print_note);
    catch_stop_signals();
    const Exploit found = exploit_player(games_, player, exploiting_, execution_);
    release_stop_signals();
    if (records) record_attacks(found, names_[0], std::bind_front(&RecordsFile::append, *records));
    print(0, json_of(found), text_of(found, games_.is_one()));
    return found.is_cut_short ? kFailure : kSuccess;
  }

  int run_suite() const {
    take_only("--suite", {});
    refuse("--suite", {"--game"});
    check_one_player("--suite");
    const PlayerSpec& spec = specs_[0];
    const Game largest = suite().back().games.largest();
    check_player_options(specs_, largest);
    check_options(spec, largest);
    const Weights bot = spec.type == nullptr ? bot_of(spec) : Weights();
    catch_stop_signals();
    const SuiteResult result = evaluate_suite(
        [&](const Games& games) { return make_player(spec, games, bot); }, execution_);
    release_stop_signals();
    print(0, json_of(result), text_of(result));
    return result.is_cut_short ? kFailure : kSuccess;
  }

  void grade_jointly() const {
    take_only("--positions", {});
    const JointGrade result = grade_together(games_, entrants(), grading_.positions, execution_);
    print_result(json_of(result), text_of(result) + solver_notes());
  }

  int play_matches() const {
    take_only("matches", {"--until-decided", "--records", "--all-pairs"}, true);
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
  std::optional<std::string> from_;
  std::optional<std::string> rows_;
  FilePositions given_;
  GradeOptions grading_;
  ExploitOptions exploiting_;
  MatchOptions matches_;
  std::vector<PlayerSpec> specs_;
  Games games_;
  Game game_;  // Their largest.
};

const bool kEvalAdded = add_command<EvalCommand>(
    "eval", "Grade a player against the truth, or rate several by matches");

}  // namespace
}  // namespace boxilies::cli
