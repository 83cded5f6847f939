#include <functional>
#include <nlohmann/json.hpp>
#include <sstream>

#include "agents/io/bot_file.h"
#include "evaluate/matches/records.h"
#include "evaluate/report/benchmarks.h"
#include "evaluate/report/json.h"
#include "python/bindings/bindings.h"
#include "python/bindings/long_work.h"

namespace boxilies::python {
namespace {

// Each with its name.
using Players = std::vector<std::pair<std::string, const PlayerHandle*>>;
// games, openings, opening_plies, until_decided, records and all_pairs.
using MatchArguments =
    std::tuple<std::optional<int>, std::variant<std::string, std::vector<Position>>,
               std::optional<int>, bool, std::optional<std::string>, bool>;

// A name may hold a path's bytes, which need not be UTF-8.
std::string dumped(const nlohmann::ordered_json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void log_notice(const std::string& text) {
  const WithGil gil;
  call(helper("_arguments", "log_notice"), py::bytes(text));
}

std::vector<Entrant> entrants_of(const Players& players) {
  std::vector<Entrant> entrants;
  for (const auto& [name, handle] : players) entrants.push_back({name, handle->make});
  return entrants;
}

std::pair<MatchOptions, GameListener> match_setup(const Games& played,
                                                  const MatchArguments& given) {
  const auto& [games, openings, opening_plies, until_decided, path, all_pairs] = given;
  MatchOptions options = {.games = games,
                          .opening_plies = opening_plies,
                          .openings = OpeningKind::kGiven,
                          .until_decided = until_decided,
                          .all_pairs = all_pairs};
  if (const auto* const word = std::get_if<std::string>(&openings)) {
    options.openings = opening_kind_named(*word).value_or(OpeningKind::kGiven);
    if (options.openings == OpeningKind::kGiven) {
      options.given_openings = read_openings(*word, played);
    }
  } else {
    options.given_openings = unfinished_lines(played, std::get<1>(openings));
  }
  check_match_options(played, options);
  if (!path) return {options, nullptr};
  return {options, std::bind_front(&RecordsFile::append, RecordsFile(*path, log_notice))};
}

template <typename Result>
std::string dumped_grade(const Game& game, const Result& result, bool with_rows) {
  nlohmann::ordered_json json = json_of(game, result);
  if (with_rows) json["rows"] = rows_of(game, result);
  return dumped(json);
}

std::string grade(const PlayerHandle& player, int positions, bool with_rows, Execution execution) {
  return dumped_grade(
      player.games.home(),
      grade_player(player.games, player.make, {.positions = positions}, execution_of(execution)),
      with_rows);
}

std::string grade_given(const PlayerHandle& player, const std::vector<Position>& positions,
                        bool with_rows, Execution execution) {
  const LongWork work(execution);
  return dumped_grade(player.games.home(),
                      grade_on(player.games, unfinished_lines(player.games, positions), player.make,
                               GradeOptions().mistakes, work.execution()),
                      with_rows);
}

std::string exploit(const PlayerHandle& player, double seconds, int width,
                    const MatchArguments& arguments, Execution execution) {
  const auto [openings, on_game] = match_setup(player.games, arguments);
  const LongWork work(execution);
  const Exploit found =
      exploit_player(player.games, player.make, {seconds, width, openings}, work.execution());
  if (on_game) record_attacks(found, "player", on_game);
  return dumped(json_of(found));
}

// For each of the suite's families a player, or why there is none.
std::string run_suite(const std::vector<std::variant<const PlayerHandle*, std::string>>& players,
                      Execution execution) {
  const LongWork work(execution);
  auto next = players.begin();
  const auto player_for = [&](const Games& /*games*/) {
    const auto& given = *next++;
    if (given.index() == 1) throw InputError(std::get<1>(given));
    return std::get<0>(given)->make;
  };
  return dumped(json_of(evaluate_suite(player_for, work.execution())));
}

std::vector<Games> suite_games() {
  std::vector<Games> sets;
  for (const Family& family : suite()) sets.push_back(family.games);
  return sets;
}

std::string grade_jointly(const GamesArgument& games, const Players& players, int positions,
                          Execution execution) {
  return dumped(json_of(
      grade_together(games_of(games), entrants_of(players), positions, execution_of(execution))));
}

std::string match(const GamesArgument& given, const Players& two, const MatchArguments& arguments,
                  Execution execution) {
  const Games games = games_of(given);
  auto [options, on_game] = match_setup(games, arguments);
  if (on_game) options.on_game = std::bind_front(on_game, two[0].first, two[1].first);
  return dumped(json_of(play_match(games, two[0].second->make, two[1].second->make, options,
                                   execution_of(execution))));
}

std::string tournament(const GamesArgument& given, const Players& players,
                       const MatchArguments& arguments, Execution execution) {
  const Games games = games_of(given);
  const auto [options, on_game] = match_setup(games, arguments);
  return dumped(json_of(
      play_tournament(games, entrants_of(players), options, execution_of(execution), on_game)));
}

std::string prove(const PlayerHandle& player, const Position& start, std::optional<int> seat,
                  Execution execution) {
  const Line line = unfinished_lines(player.games, {start}).front();
  return dumped(
      json_of(*line.game, prove_player(*line.game, player.make, line,
                                       {.ignores_covered_sides = player.is_built_in, .seat = seat},
                                       execution_of(execution))));
}

std::string review(const Position& position, const std::vector<std::string>& players,
                   const Weights* bot, double seconds, int threads) {
  const Game& game = *position.game;
  const std::vector<Review> reviews =
      review_game(game, position, bot != nullptr ? *bot : master_bot(), {.solver_seconds = seconds},
                  execution_of({0, threads}));
  return dumped(json_of(game, {.players = players}, position, reviews));
}

// The last position of each, and its players.
std::vector<std::pair<Position, std::vector<std::string>>> replay_records(
    const std::string& text_or_path, bool is_path, const SharedGame& given) {
  std::vector<std::pair<Position, std::vector<std::string>>> replayed;
  SharedGame last = given;
  const auto replay = [&](const GameRecord& record) {
    check_interrupt();
    if (record.game && *record.game != last->spec()) last = std::make_shared<Game>(*record.game);
    const SharedGame& game = record.game ? last : given;
    replayed.emplace_back(Position{record.replay(*game), game}, record.players);
    return true;
  };
  if (is_path) {
    read_records(text_or_path, replay, log_notice);
  } else {
    std::istringstream text(text_or_path);
    read_records(text, "", replay, log_notice);
  }
  return replayed;
}

}  // namespace

void bind_judging(py::module_& module) {
  const py::call_guard<WithoutGil> released;
  module.attr("hint_seconds") = kHintSeconds;
  module.attr("max_exploit_width") = kMaxExploitWidth;
  module.def("grade", grade, released);
  module.def("grade_given", grade_given, released);
  module.def("exploit", exploit, released);
  module.def("suite", run_suite, released);
  module.def("suite_games", suite_games);
  module.def("grade_together", grade_jointly, released);
  module.def("match", match, released);
  module.def("tournament", tournament, released);
  module.def("prove", prove, released);
  module.def("review", review, released);
  module.def("replay_records", replay_records, released);
}

}  // namespace boxilies::python
