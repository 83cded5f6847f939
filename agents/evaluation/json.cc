#include "agents/evaluation/json.h"

#include <nlohmann/json.hpp>

namespace boxilies {
namespace {

using Json = nlohmann::ordered_json;

Json marks_json(const Marks& marks, Json json = Json::object()) {
  json["positions"] = marks.positions;
  json["keeps_win"] = json_of(marks.keeps_win);
  json["best_margin"] = json_of(marks.best_margin);
  json["margin_lost"] = json_of(marks.margin_lost);
  json["value_error"] = json_of(marks.value_error);
  json["margin_error"] = json_of(marks.margin_error);
  return json;
}

Json exam_json(const Game& game, const ExamResult& result) {
  Json json = marks_json(result.overall);
  json["by_ply"] = json["mistakes"] = Json::array();
  for (const auto& [ply, marks] : result.by_ply) {
    json["by_ply"].push_back(marks_json(marks, {{"ply", ply}}));
  }
  for (const Mistake& mistake : result.worst) {
    Json entry = {{"moves", format_moves(game, mistake.position.moves)},
                  {"played", format_move(game, mistake.played)},
                  {"played_margin", mistake.played_margin},
                  {"best", format_move(game, mistake.best)},
                  {"best_margin", mistake.best_margin}};
    if (game.deals_stones()) entry["deal"] = mistake.position.state.deal;
    json["mistakes"].push_back(entry);
  }
  return json;
}

Json seat_json(const Game& game, const SeatProof& proof) {
  Json unpunished = Json::array();
  for (const Opening& opening : proof.openings) {
    if (opening.best_margin > 0 && opening.worst_margin <= 0) {
      unpunished.push_back(format_move(game, opening.move));
    }
  }
  return {{"unbeatable", proof.worst_margin >= 0},
          {"worst_margin", proof.worst_margin},
          {"best_margin", proof.best_margin},
          {"line", format_moves(game, proof.line)},
          {"losing_openings", proof.losing_openings()},
          {"punished_openings", proof.punished_openings()},
          {"unpunished", unpunished}};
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
  return {{"games", match.total().games()},       {"distinct_games", match.distinct_games},
          {"opening_plies", match.opening_plies}, {"score", json_of(match.score())},
          {"first", json_of(match.by_seat[0])},   {"second", json_of(match.by_seat[1])}};
}

Json json_of(const Tournament& tournament) {
  const std::vector<std::string>& names = tournament.names;
  Json json = {{"anchor", names[tournament.anchor]}};
  for (std::size_t i = 0; i < names.size(); ++i) {
    json["ratings"].push_back({{"player", names[i]}, {"elo", json_of(tournament.elo[i])}});
  }
  for (const Pairing& pairing : tournament.pairings) {
    Json match = {{"player", names[pairing.player]}, {"opponent", names[pairing.opponent]}};
    match.update(json_of(pairing.match));
    json["matches"].push_back(match);
  }
  return json;
}

Json json_of(const Comparison& comparison) {
  const Tournament& tournament = comparison.tournament;
  Json json = {{"best", tournament.names[comparison.best]},
               {"late_game_only", comparison.first_ply > 0},
               {"first_ply", comparison.first_ply}};
  for (std::size_t i = 0; i < comparison.marks.size(); ++i) {
    json["checkpoints"].push_back(
        marks_json(comparison.marks[i],
                   {{"player", tournament.names[i]}, {"elo", json_of(tournament.elo[i])}}));
  }
  json["matches"] = json_of(tournament)["matches"];
  return json;
}

Json json_of(const Game& game, const Grade& grade) {
  return {{"late_game_only", grade.first_ply > 0},
          {"first_ply", grade.first_ply},
          {"random_play", exam_json(game, grade.random_play)},
          {"own_games", grade.own_games ? exam_json(game, *grade.own_games) : Json()}};
}

Json json_of(const Game& game, const Proof& proof) {
  Json json = {{"deterministic", proof.deterministic},
               {"moves", format_moves(game, proof.start.moves)},
               {"first", seat_json(game, proof.by_seat[0])},
               {"second", seat_json(game, proof.by_seat[1])}};
  if (game.deals_stones()) json["deal"] = proof.start.state.deal;
  return json;
}

}  // namespace boxilies
