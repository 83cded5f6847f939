#include "evaluate/report/json.h"

#include <nlohmann/json.hpp>

#include "env/game/notation.h"
#include "env/game/position_text.h"
#include "env/io/game_file.h"
#include "evaluate/design/text.h"

namespace boxilies {
namespace {

using Json = nlohmann::ordered_json;

// `json_of_part` adds to the object that it is given.
template <typename Result, typename JsonOf>
void add_breakdown(Json& json, const Breakdown<Result>& breakdown, const JsonOf& json_of_part) {
  for (const auto& [size, part] : breakdown.by_size) {
    json["by_size"].push_back(json_of_part(part, {{"size", size}}));
  }
  for (const auto& [stones, part] : breakdown.by_stones) {
    json["by_stones"].push_back(
        json_of_part(part, {{"stones", kStoneKindWords[static_cast<int>(stones)]}}));
  }
}

Json metrics_json(const Metrics& metrics, Json json, bool is_of_set = false) {
  json["positions"] = metrics.positions;
  if (is_of_set) json["games"] = metrics.games;
  json["keeps_win"] = json_of(metrics.keeps_win);
  json["best_margin"] = json_of(metrics.best_margin);
  json["margin_lost"] = json_of(metrics.margin_lost);
  json["value_error"] = json_of(metrics.value_error);
  json["margin_error"] = json_of(metrics.margin_error);
  return json;
}

Json overall_json(const TestResult& result, Json json = Json::object()) {
  json = metrics_json(result.overall, json, !result.breakdown.by_size.empty());
  add_breakdown(json, result.breakdown, [](const Metrics& part, const Json& label) {
    return metrics_json(part, label, true);
  });
  return json;
}

Json test_result_json(const Game& usual, const TestResult& result) {
  Json json = overall_json(result);
  json["by_ply"] = json["mistakes"] = Json::array();
  for (const auto& [ply, metrics] : result.by_ply) {
    json["by_ply"].push_back(metrics_json(metrics, {{"ply", ply}}));
  }
  for (const Mistake& mistake : result.worst) {
    const Game& game = mistake.position.game_or(usual);
    Json entry = {{"moves", format_position(game, mistake.position)},
                  {"played", format_move(game, mistake.played)},
                  {"played_margin", mistake.played_margin},
                  {"best", format_move(game, mistake.best)},
                  {"best_margin", mistake.best_margin}};
    if (game.deals_stones()) entry["deal"] = mistake.position.state.deal;
    if (mistake.position.game) entry["game"] = Json::parse(game_to_json(game.spec()));
    json["mistakes"].push_back(entry);
  }
  return json;
}

Json seat_json(const Game& game, const std::optional<SeatProof>& proved) {
  if (!proved) return nullptr;
  const SeatProof& proof = *proved;
  Json unpunished = Json::array();
  for (const Opening& opening : proof.openings) {
    if (opening.best_margin > 0 && !opening.punished) {
      unpunished.push_back(format_move(game, opening.move));
    }
  }
  return {{"unbeatable", proof.worst_margin >= 0},
          {"worst_margin", proof.worst_margin},
          {"best_margin", proof.best_margin},
          {"line", format_position(game, proof.line)},
          {"losing_openings", proof.losing_openings()},
          {"punished_openings", proof.punished_openings()},
          {"unpunished", unpunished}};
}

Json matches_json(const Tournament& tournament) {
  Json matches = Json::array();
  for (const auto& [player, opponent, match] : tournament.pairings) {
    matches.push_back(
        {{"player", tournament.names[player]}, {"opponent", tournament.names[opponent]}});
    matches.back().update(json_of(match));
  }
  return matches;
}

Json optional_json(std::optional<int> number) { return number ? Json(*number) : Json(); }

Json stone_json(const Game& game, int seat, int slot) {
  const NamedStone& entry = game.spec().hands[seat][slot];
  return {{"slot", slot + 1}, {"name", entry.name}, {"arrows", entry.stone.sides()}};
}

Json play_json(const std::string& player, const Outcomes& outcomes) {
  const Record& record = outcomes.record;
  return {{"player", player},
          {"games", record.games()},
          {"first_wins", json_of(outcomes.share(record.wins))},
          {"draws", json_of(outcomes.share(record.draws))},
          {"second_wins", json_of(outcomes.share(record.losses))},
          {"score", json_of(outcomes.score())},
          {"margin", json_of(outcomes.mean_margin())}};
}

Json opening_cell_json(const OpeningCell& cell, bool exact) {
  if (cell.turns == 0) return nullptr;
  if (!exact) return {{"turns", cell.turns}, {"score", json_of(cell.score)}};
  return {{"turns", cell.turns}, {"winning", cell.winning}, {"drawing", cell.drawing}};
}

Json openings_json(const Game& game, const Openings& openings) {
  if (openings.boards.empty()) return nullptr;
  Json json = {{"exact", openings.exact},
               {"total", openings.total(&OpeningCell::turns)},
               {"winning", openings.exact ? Json(openings.total(&OpeningCell::winning)) : Json()},
               {"drawing", openings.exact ? Json(openings.total(&OpeningCell::drawing)) : Json()}};
  for (const OpeningBoard& board : openings.boards) {
    Json entry = stone_json(game, 0, board.slot);
    for (int cell = 0; cell < game.cells(); ++cell) {
      entry["cells"][cell / game.columns()].push_back(
          opening_cell_json(board.cells[cell], openings.exact));
    }
    json["boards"].push_back(entry);
  }
  return json;
}

Json worth_json(const Game& game, const StoneWorth& stone) {
  Json json = stone_json(game, stone.seats[0], stone.slot);
  json["holder"] = stone.holder();
  json["worth"] = json_of(stone.by_play);
  const auto& [first, second] = stone.exact;
  json["exact_worth"] =
      first || second ? Json{{"first", optional_json(first)}, {"second", optional_json(second)}}
                      : Json();
  return json;
}

Json design_json(const MeasuredDesign& design) {
  Json json = {{"game", Json::parse(game_to_json(design.spec))},
               {"margin", optional_json(design.margin)},
               {"careful_play", play_json("careful", design.careful_play)}};
  if (!design.file.empty()) json["file"] = design.file.string();
  return json;
}

}  // namespace

Json json_of(const Estimate& estimate) {
  if (estimate.samples == 0) return nullptr;
  return {{"value", estimate.value},
          {"low", estimate.low},
          {"high", estimate.high},
          {"samples", estimate.samples}};
}

Json json_of(const Record& record) {
  return {{"wins", record.wins}, {"draws", record.draws}, {"losses", record.losses}};
}

Json json_of(const Match& match) {
  Json json = {{"games", match.total().games()},       {"distinct_games", match.distinct_games},
               {"opening_plies", match.opening_plies}, {"score", json_of(match.score())},
               {"first", json_of(match.by_seat[0])},   {"second", json_of(match.by_seat[1])},
               {"margin", json_of(match.margin())},    {"openings", word_of(match.openings)},
               {"pairs", pairs_in(match.pairs)},       {"pentanomial", match.pairs}};
  if (!match.drawn_pairs.empty()) json["games_of_set"] = match.games_of_set();
  add_breakdown(json, match.breakdown(), [](const Match& part, Json label) {
    label.update({{"games", 2 * pairs_in(part.pairs)},
                  {"games_of_set", part.games_of_set()},
                  {"score", json_of(part.score())},
                  {"margin", json_of(part.margin())}});
    return label;
  });
  if (match.decision) {
    constexpr std::array kDecisions = {"undecided", "stronger", "weaker", "equal"};
    json["decision"] = {{"result", kDecisions[static_cast<int>(*match.decision)]},
                        {"error_rate", kDecisionError},
                        {"equal_within_elo", kEqualElo}};
  }
  if (!match.failure.empty()) json["error"] = match.failure;
  if (match.is_cut_short) json["cut_short"] = true;
  return json;
}

Json json_of(const Tournament& tournament) {
  const std::vector<std::string>& names = tournament.names;
  Json json = {{"anchor", names[tournament.anchor]}, {"ratings", Json::array()}};
  for (std::size_t i = 0; i < tournament.elo.size(); ++i) {
    json["ratings"].push_back({{"player", names[i]}, {"elo", json_of(tournament.elo[i])}});
  }
  json["matches"] = matches_json(tournament);
  if (!tournament.failure().empty()) json["error"] = tournament.failure();
  if (tournament.is_cut_short()) json["cut_short"] = true;
  return json;
}

Json json_of(const Comparison& comparison) {
  const Tournament& tournament = comparison.tournament;
  Json json = {{"best", tournament.names[comparison.best]},
               {"anchor", tournament.names[tournament.anchor]},
               {"late_game_only", comparison.first_ply > 0},
               {"first_ply", comparison.first_ply}};
  for (std::size_t i = 0; i < comparison.metrics.size(); ++i) {
    json["checkpoints"].push_back(
        metrics_json(comparison.metrics[i],
                     {{"player", tournament.names[i]}, {"elo", json_of(tournament.elo[i])}}));
  }
  json["matches"] = matches_json(tournament);
  return json;
}

Json json_of(const JointGrade& grade) {
  const auto& [names, results, first_ply] = grade;
  Json json = {{"late_game_only", first_ply > 0}, {"first_ply", first_ply}};
  json["players"] = json["differences"] = Json::array();
  for (std::size_t i = 0; i < names.size(); ++i) {
    json["players"].push_back(overall_json(results[i], {{"player", names[i]}}));
    for (std::size_t other = i + 1; other < names.size(); ++other) {
      const MetricsDifference difference = difference_of(results[i], results[other]);
      json["differences"].push_back({{"player", names[i]},
                                     {"opponent", names[other]},
                                     {"keeps_win", json_of(difference.keeps_win)},
                                     {"best_margin", json_of(difference.best_margin)},
                                     {"margin_lost", json_of(difference.margin_lost)}});
    }
  }
  return json;
}

Json json_of(const Game& game, const GameRecord& record, const Line& line,
             const std::vector<Review>& reviews) {
  Json json = {{"text", format_position(game, line)},
               {"players", record.players.empty() ? Json() : Json(record.players)},
               {"margin", line.state.is_over() ? Json(margin_for(game, line.state, 0)) : Json()}};
  for (std::size_t ply = 0; ply < reviews.size(); ++ply) {
    const Review& review = reviews[ply];
    const auto number = [&](float margin) {
      return review.exact ? Json(static_cast<int>(margin)) : Json(margin);
    };
    json["moves"].push_back({{"ply", line.first_ply() + ply},
                             {"move", format_move(game, review.played.move)},
                             {"exact", review.exact},
                             {"cost", number(review.cost())},
                             {"margin", number(review.played.margin)},
                             {"mistake", review.is_mistake()},
                             {"best", format_move(game, review.best.move)},
                             {"best_margin", number(review.best.margin)}});
  }
  return json;
}

Json json_of(const Game& game, const Grade& grade) {
  return {{"late_game_only", grade.first_ply > 0},
          {"first_ply", grade.first_ply},
          {"random_play", test_result_json(game, grade.random_play)},
          {"own_games", grade.own_games ? test_result_json(game, *grade.own_games) : Json()}};
}

Json json_of(const Game& game, const TestResult& given) {
  return {{"given", test_result_json(game, given)}, {"cut_short", given.is_cut_short}};
}

Json rows_of(const Game& game, const Grade& grade) {
  Json rows = rows_of(game, grade.random_play, "random_play");
  if (!grade.own_games) return rows;
  for (Json& row : rows_of(game, *grade.own_games, "own_games")) rows.push_back(std::move(row));
  return rows;
}

Json rows_of(const Game& game, const TestResult& result, const char* source) {
  Json rows = Json::array();
  for (const GradedMove& graded : result.moves) {
    const Game& own = graded.position.game_or(game);
    const std::optional<Value>& value = graded.choice.value;
    rows.push_back({{"source", source},
                    {"index", graded.index},
                    {"moves", format_position(own, graded.position)},
                    {"ply", graded.position.state.ply},
                    {"empty", count(graded.position.state.empty)},
                    {"played", format_move(own, graded.choice.move)},
                    {"played_margin", graded.best_margin - graded.margin_lost},
                    {"best_margin", graded.best_margin},
                    {"margin_lost", graded.margin_lost},
                    {"keeps_win", graded.keeps_win ? Json(*graded.keeps_win) : Json()},
                    {"value", value ? Json(value->outcome) : Json()}});
    if (graded.position.game) rows.back()["game"] = Json::parse(game_to_json(own.spec()));
  }
  return rows;
}

Json json_of(const Game& game, const Proof& proof) {
  Json json = {{"deterministic", proof.deterministic},
               {"moves", format_position(game, proof.start)},
               {"first", seat_json(game, proof.by_seat[0])},
               {"second", seat_json(game, proof.by_seat[1])}};
  if (game.deals_stones()) json["deal"] = proof.start.state.deal;
  return json;
}

Json json_of(const Game& game, const Verdict& verdict) {
  constexpr std::array kWinners = {"second", "draw", "first"};
  const auto [lower, upper] = verdict.margin;
  const std::optional<EqualPlay>& estimate = verdict.estimate;
  Json json = {{"headline", headline_of(verdict)},
               {"summary", summary_of(game, verdict)},
               {"exact", !estimate},
               {"margin", estimate ? Json() : Json(lower)},
               {"winner", sign(lower) == sign(upper) ? Json(kWinners[sign(lower) + 1]) : Json()},
               {"bounds", {lower, upper}},
               {"estimate", estimate ? play_json(estimate->player, estimate->outcomes) : Json()},
               {"openings", openings_json(game, verdict.openings)},
               {"imperfect_play", Json::array()},
               {"stones", Json::array()}};
  for (const auto& [player, outcomes] : verdict.imperfect_play) {
    json["imperfect_play"].push_back(play_json(player, outcomes));
  }
  for (const StoneWorth& stone : verdict.stones) json["stones"].push_back(worth_json(game, stone));
  return json;
}

Json json_of(const Suggestions& suggestions) {
  Json json = {{"original", design_json(suggestions.original)},
               {"tried", suggestions.tried},
               {"suggestions", Json::array()}};
  for (const MeasuredDesign& design : suggestions.designs) {
    json["suggestions"].push_back(design_json(design));
  }
  return json;
}

Json json_of(const Census& census) {
  Json json = {{"sets", census.sets},
               {"solved", census.solved},
               {"resumed", census.resumed},
               {"margins", Json::array()}};
  for (const auto& [margin, group] : census.by_margin) {
    Json example;
    for (const NamedStone& entry : group.example) example.push_back(entry.stone.sides());
    json["margins"].push_back({{"margin", margin}, {"sets", group.sets}, {"example", example}});
  }
  return json;
}

}  // namespace boxilies
