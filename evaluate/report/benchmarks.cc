#include "evaluate/report/benchmarks.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "env/game/position_text.h"
#include "env/io/game_file.h"
#include "env/io/text.h"
#include "evaluate/report/json.h"
#include "evaluate/report/text.h"

namespace boxilies {
namespace {

constexpr std::size_t kShownAttacks = 6;

std::string attacks_text(const Exploit& exploit, bool is_one_game) {
  std::vector<Attack> attacks = exploit.attacks;
  if (!exploit.draws_at_random) std::ranges::stable_sort(attacks, std::greater(), &Attack::margin);
  attacks.resize(std::min(attacks.size(), kShownAttacks));
  std::string text;
  for (const auto& [line, opening_plies, seat, margin] : attacks) {
    const std::string game = shell_word(game_to_json(line.game->spec()));
    text +=
        fmt::format("As the {} player, the attacker {}:\n  {}--moves \"{}\"\n",
                    seat == 0 ? "first" : "second", result_text(margin),
                    is_one_game ? "" : "--game " + game + " ", format_position(*line.game, line));
  }
  if (attacks.size() < exploit.attacks.size()) {
    text += fmt::format("--json and --records have all {} games.\n", exploit.attacks.size());
  }
  return text + "`review` takes these lines.\n\n";
}

std::string method_text(const Exploit& exploit) {
  if (exploit.draws_at_random) {
    return "This player draws at random, so these are fresh games, and not its unluckiest.\n"
           "But for chance, the margin is a lower bound on what a perfect opponent who knew the "
           "player would get.\n";
  }
  if (exploit.is_whole) {
    return "Every line was tried, so this lower bound is just what a perfect opponent who knew the "
           "player would get.\n";
  }
  return fmt::format(
      "The search kept {} lines at a time. Its margin is a lower bound on what a perfect opponent\n"
      "who knew the player would get. Against perfect play it would be at most 0.\n",
      std::max(1, exploit.width));
}

}  // namespace

nlohmann::ordered_json json_of(const Exploit& exploit) {
  nlohmann::ordered_json json = {{"margin", json_of(exploit.margin)},
                                 {"score", json_of(exploit.score)},
                                 {"bound", exploit.is_whole ? "exact" : "lower"},
                                 {"deterministic", !exploit.draws_at_random},
                                 {"width", exploit.width},
                                 {"cut_short", exploit.is_cut_short},
                                 {"lines", nlohmann::ordered_json::array()}};
  for (const auto& [line, opening_plies, seat, margin] : exploit.attacks) {
    json["lines"].push_back(
        {{"moves", format_position(*line.game, line)},
         {"seat", seat},
         {"margin", margin},
         {"opening_plies", opening_plies},
         {"game", nlohmann::ordered_json::parse(game_to_json(line.game->spec()))}});
  }
  return json;
}

std::string text_of(const Exploit& exploit, bool is_one_game) {
  if (exploit.attacks.empty()) return "No opening was played from both seats in the time.\n";
  const std::string text = attacks_text(exploit, is_one_game);
  if (exploit.is_one_pair) {
    return text + fmt::format("The attacker's mean margin over both seats is {:+g}.\n{}",
                              exploit.margin.value, method_text(exploit));
  }
  return text +
         fmt::format("The attacker's mean margin over both seats is {}, and it scores {}.\n{}{}",
                     margin_range_text(exploit.margin), percent_text(exploit.score),
                     method_text(exploit), kIntervalNote);
}

nlohmann::ordered_json json_of(const SuiteResult& result) {
  nlohmann::ordered_json json = {{"version", kSuiteVersion}, {"cut_short", result.is_cut_short}};
  for (const auto& [name, skipped, keeps_win, match] : result.families) {
    const bool has_match = match.total().games() > 0;
    json["families"].push_back({{"name", name},
                                {"keeps_win", json_of(keeps_win)},
                                {"score", json_of(has_match ? match.score() : Estimate())},
                                {"margin", json_of(has_match ? match.margin() : Estimate())},
                                {"skipped", skipped.empty() ? nlohmann::ordered_json()
                                                            : nlohmann::ordered_json(skipped)}});
  }
  return json;
}

std::string text_of(const SuiteResult& result) {
  std::vector<std::vector<std::string>> rows = {
      {"family", "keeps the win", "score against alphabeta", "margin"}};
  std::string notes;
  for (const auto& [name, skipped, keeps_win, match] : result.families) {
    const bool has_match = match.total().games() > 0;
    rows.push_back({name, percent_text(keeps_win), has_match ? percent_text(match.score()) : "-",
                    has_match ? margin_range_text(match.margin()) : "-"});
    if (!skipped.empty()) notes += fmt::format("The family {} is skipped: {}\n", name, skipped);
  }
  return fmt::format("Version {} of the suite:\n{}\n{}{}{}", kSuiteVersion, table_text(rows), notes,
                     result.is_cut_short ? "It was cut short.\n" : "", kIntervalNote);
}

}  // namespace boxilies
