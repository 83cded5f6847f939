#include "evaluate/report/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "env/base/error.h"
#include "env/game/notation.h"
#include "env/game/position_text.h"
#include "env/io/drawing.h"
#include "env/io/game_file.h"
#include "env/io/text.h"

namespace boxilies {
namespace {

using Row = std::vector<std::string>;

std::size_t letters_in(const std::string& text) {
  return text.size() - std::ranges::count_if(text, continues_character);
}

// Calls visit(label, part).
template <typename Result, typename Visit>
void for_each_part(const Breakdown<Result>& breakdown, const Visit& visit) {
  for (const auto& [size, part] : breakdown.by_size) {
    visit(fmt::format("longer side {}", size), part);
  }
  for (const auto& [stones, part] : breakdown.by_stones) {
    visit(fmt::format("{} stones", kStoneKindWords[static_cast<int>(stones)]), part);
  }
}

constexpr const char* kSetNote =
    "Over a set, they count its games, and a row of just one game counts what was played in it.\n";

bool is_of_set(const TestResult& result) { return !result.breakdown.by_size.empty(); }

std::string late_game_note(int first_ply, bool is_of_set) {
  if (first_ply == 0) return "";
  if (is_of_set) return "Where a board is beyond the solver, only the late game is graded.\n\n";
  return fmt::format(
      "This board is beyond the solver, so only the late game is graded: from ply {} on.\n\n",
      first_ply);
}

std::string metrics_table(const TestResult& result) {
  const bool has_values = result.overall.value_error.samples > 0;
  std::vector<Row> rows = {{"ply", "positions", "keeps the win", "best margin", "margin lost"}};
  if (has_values) rows[0].emplace_back("value error");
  if (is_of_set(result)) {
    rows[0][0] = "";
    rows[0].insert(rows[0].begin() + 1, "games");
  }
  const auto add = [&](const std::string& label, const Metrics& metrics) {
    rows.push_back({label, std::to_string(metrics.positions), percent_text(metrics.keeps_win),
                    percent_text(metrics.best_margin), mean_text(metrics.margin_lost)});
    if (has_values) rows.back().push_back(mean_text(metrics.value_error));
    if (is_of_set(result)) {
      rows.back().insert(rows.back().begin() + 1, std::to_string(metrics.games));
    }
  };
  for (const auto& [ply, metrics] : result.by_ply) {
    if (!is_of_set(result)) add(std::to_string(ply), metrics);
  }
  for_each_part(result.breakdown, add);
  add("all", result.overall);
  return table_text(rows);
}

std::string mistakes_text(const Game& usual, const TestResult& result, const char* source) {
  std::string text;
  for (const Mistake& mistake : result.worst) {
    const Line& position = mistake.position;
    const Game& game = position.game_or(usual);
    const std::string named =
        position.game ? "--game " + shell_word(game_to_json(game.spec())) + " " : "";
    text += fmt::format("A mistake {}, at {}--moves \"{}\"\n{}It played {}, which {}; {} {}.\n\n",
                        source, named, format_position(game, position),
                        draw_position(game, position.state), format_move(game, mistake.played),
                        result_text(mistake.played_margin), format_move(game, mistake.best),
                        result_text(mistake.best_margin));
  }
  return text;
}

std::string elo_text(const Estimate& elo) {
  if (elo.low == elo.high) return "0";
  // As whole numbers, which have no -0.
  return fmt::format("{:+} ({:+} to {:+})", std::lround(elo.value), std::lround(elo.low),
                     std::lround(elo.high));
}

// "+0.25 ±0.03", in hundredths for a share.
std::string difference_text(const Estimate& difference, bool of_shares = false) {
  if (difference.samples == 0) return "-";
  const double half_width = difference.high - difference.value;
  return of_shares ? fmt::format("{:+.1f}% ±{:.1f}", 100 * difference.value, 100 * half_width)
                   : fmt::format("{:+.2f} ±{:.2f}", difference.value, half_width);
}

std::string decision_text(const std::string& player, const std::string& opponent,
                          const Match& match) {
  const int games = match.total().games();
  if (match.decision == Decision::kUndecided) {
    return fmt::format("{} against {} is undecided after {} games.\n", player, opponent, games);
  }
  if (match.decision == Decision::kEqual) {
    return fmt::format("{} and {} are within {} Elo, decided after {} games.\n", player, opponent,
                       kEqualElo, games);
  }
  const bool wins = match.decision == Decision::kStronger;
  return fmt::format("{} is stronger than {}, decided after {} games.\n", wins ? player : opponent,
                     wins ? opponent : player, games);
}

std::string decisions_text(const Tournament& tournament) {
  if (!tournament.pairings.front().match.decision) return "";
  std::string text;
  for (const auto& [player, opponent, match] : tournament.pairings) {
    text += decision_text(tournament.names[player], tournament.names[opponent], match);
  }
  return text + fmt::format(
                    "A decision is wrong with a chance of at most {:g}%. The ranges allow "
                    "for stopping at one.\n\n",
                    100 * kDecisionError);
}

std::string ratings_text(const Tournament& tournament) {
  if (tournament.elo.empty()) return "";
  const Row& names = tournament.names;
  std::multimap<double, std::size_t, std::greater<>> ranking;
  for (std::size_t i = 0; i < names.size(); ++i) ranking.emplace(tournament.elo[i].value, i);
  std::vector<Row> ratings;
  for (const auto& [elo, i] : ranking) ratings.push_back({names[i], elo_text(tournament.elo[i])});
  return fmt::format("Elo, with {} at 0:\n{}\n", names[tournament.anchor], table_text(ratings));
}

Row review_row(const Game& game, std::size_t ply, const Review& review) {
  const auto number = [&](float value, bool with_sign) {
    if (review.exact) {
      return with_sign && value != 0 ? fmt::format("{:+}", value) : fmt::format("{}", value + 0.0F);
    }
    return with_sign ? fmt::format("~{:+.1f}", value) : fmt::format("~{:.1f}", value);
  };
  Row row = {fmt::format("{} {}", ply + 1, mark_of(static_cast<int>(ply % 2))),
             format_move(game, review.played.move), number(review.played.margin, true)};
  if (review.cost() < 0.05F) return row;
  row.insert(row.end(), {number(review.cost(), false), format_move(game, review.best.move),
                         review.is_mistake() ? "mistake" : ""});
  return row;
}

std::string seat_text(const Game& game, const Proof& proof, int seat) {
  if (!proof.by_seat[seat]) return "";
  const SeatProof& result = *proof.by_seat[seat];
  const char* const safe = proof.deterministic ? "unbeatable" : "unbeaten";
  std::string text = fmt::format(
      "As {} player it is {}: at worst it {}, where perfect play {}.\n  The worst line: {}\n",
      seat == 0 ? "first" : "second", result.worst_margin >= 0 ? safe : "beatable",
      result_text(result.worst_margin), result_text(result.best_margin),
      format_position(game, result.line));
  if (result.losing_openings() == 0) return text;
  return text +
         fmt::format("  It always punishes {} of the {} losing {}.\n", result.punished_openings(),
                     result.losing_openings(),
                     seat == proof.start.state.seat() ? "replies to its first move" : "openings");
}

}  // namespace

std::string percent_text(const Estimate& share) {
  if (share.samples == 0) return "-";
  // Rounding must not turn a few misses into a perfect score.
  const int digits = share.value > 0.999 && share.value < 1 ? 3 : 1;
  return fmt::format("{:.{}f}% ({:.1f}-{:.1f})", 100 * share.value, digits, 100 * share.low,
                     100 * share.high);
}

std::string mean_text(const Estimate& mean) {
  if (mean.samples == 0) return "-";
  // One sample tells nothing of the spread.
  if (mean.samples == 1) return fmt::format("{:.2f}", mean.value);
  return fmt::format("{:.2f} ±{:.2f}", mean.value, mean.high - mean.value);
}

std::string margin_range_text(const Estimate& margin) {
  if (margin.samples == 0) return "-";
  return fmt::format("{:+.2f} ({:+.2f} to {:+.2f})", margin.value, margin.low, margin.high);
}

std::string record_text(const Record& record) {
  return fmt::format("{}-{}-{}", record.wins, record.draws, record.losses);
}

std::string result_text(int margin) {
  if (margin == 0) return "draws";
  return fmt::format("{} by {}", margin > 0 ? "wins" : "loses", std::abs(margin));
}

std::string table_text(const std::vector<Row>& rows, std::size_t labels) {
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], letters_in(row[i]));
    }
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - letters_in(row[i]), ' ');
      text.append("  ").append(i < labels ? row[i] + padding : padding + row[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

std::string text_of(const Tournament& tournament) {
  const Row& names = tournament.names;
  std::vector<Row> matches = {
      {"player", "opponent", "as first", "as second", "score", "margin", "games", "distinct"}};
  for (const auto& [player, opponent, match] : tournament.pairings) {
    matches.push_back({names[player], names[opponent], record_text(match.by_seat[0]),
                       record_text(match.by_seat[1]), percent_text(match.score()),
                       margin_range_text(match.margin()), std::to_string(match.total().games()),
                       std::to_string(match.distinct_games)});
    for_each_part(match.breakdown(), [&](const std::string& label, const Match& part) {
      matches.push_back({"", label, "", "", percent_text(part.score()),
                         margin_range_text(part.margin()),
                         std::to_string(2 * pairs_in(part.pairs))});
    });
  }
  const Match& first = tournament.pairings.front().match;
  return fmt::format(
      "{}Wins-draws-losses, after {} that are played from both "
      "seats:\n{}\n{}{}{}{}",
      tournament.is_cut_short() ? "Cut short: these are the games that were finished.\n" : "",
      first.openings == OpeningKind::kGiven
          ? "the given openings"
          : fmt::format("{} {} opening moves", first.opening_plies, word_of(first.openings)),
      table_text(matches, 2), decisions_text(tournament), ratings_text(tournament), kIntervalNote,
      first.drawn_pairs.empty() ? "" : kSetNote);
}

std::string text_of(const JointGrade& grade) {
  const auto& [names, results, first_ply] = grade;
  std::vector<Row> rows = {{"player", "keeps the win", "best margin", "margin lost"}};
  std::vector<Row> differences = {
      {"player", "minus", "keeps the win", "best margin", "margin lost"}};
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Metrics& metrics = results[i].overall;
    const auto add = [&](const std::string& label, const Metrics& part) {
      rows.push_back({label, percent_text(part.keeps_win), percent_text(part.best_margin),
                      mean_text(part.margin_lost)});
    };
    add(names[i], metrics);
    for_each_part(results[i].breakdown,
                  [&](const std::string& label, const Metrics& part) { add("  " + label, part); });
    for (std::size_t other = i + 1; other < names.size(); ++other) {
      const auto [keeps_win, best_margin, margin_lost] = difference_of(results[i], results[other]);
      differences.push_back({names[i], names[other], difference_text(keeps_win, true),
                             difference_text(best_margin, true), difference_text(margin_lost)});
    }
  }
  return fmt::format("{}On the same {} positions from random play:\n{}\nThe differences:\n{}\n{}{}",
                     late_game_note(first_ply, is_of_set(results[0])), results[0].overall.positions,
                     table_text(rows), table_text(differences, 2), kIntervalNote,
                     is_of_set(results[0]) ? kSetNote : "");
}

std::string text_of(const Game& game, const GameRecord& record, const Line& line,
                    const std::vector<Review>& reviews) {
  std::string text;
  if (!record.players.empty()) {
    text = fmt::format("{} is {} and {} is {}. ", mark_of(0), record.players[0], mark_of(1),
                       record.players[1]);
  }
  text += line.state.is_over()
              ? fmt::format("{} {}.\n", mark_of(0), result_text(margin_for(game, line.state, 0)))
              : "The game is not over.\n";
  std::vector<Row> rows = {{"", "move", "margin", "cost", "better"}};
  for (std::size_t ply = 0; ply < reviews.size(); ++ply) {
    rows.push_back(review_row(game, line.first_ply() + ply, reviews[ply]));
  }
  return text + table_text(rows, 2) +
         "A margin is the mover's at the end, with best play from there on" +
         (reviews.front().exact ? ".\n" : "; ~ marks an estimate.\n");
}

std::string text_of(const Comparison& comparison) {
  const Tournament& tournament = comparison.tournament;
  std::vector<Row> rows = {{"checkpoint", "Elo", "keeps the win", "best margin", "margin lost"}};
  for (std::size_t i = 0; i < comparison.metrics.size(); ++i) {
    const Metrics& metrics = comparison.metrics[i];
    rows.push_back({std::filesystem::path(tournament.names[i]).stem().string(),
                    elo_text(tournament.elo[i]), percent_text(metrics.keeps_win),
                    percent_text(metrics.best_margin), mean_text(metrics.margin_lost)});
  }
  return fmt::format("{}{}\nElo is the difference from the newest. {}The best, by {}: {}\n",
                     late_game_note(comparison.first_ply, comparison.metrics[0].games > 1),
                     table_text(rows), kIntervalNote,
                     comparison.first_ply == 0 ? "the wins it keeps" : "Elo",
                     tournament.names[comparison.best]);
}

// The tables come last, so that they stay on the screen.
std::string text_of(const Game& game, const Grade& grade) {
  std::string text = mistakes_text(game, grade.random_play, "after random play");
  if (grade.own_games) text += mistakes_text(game, *grade.own_games, "in its own games");
  text += late_game_note(grade.first_ply, is_of_set(grade.random_play));
  text += "Positions from random play:\n" + metrics_table(grade.random_play) + "\n";
  text += grade.own_games ? "Positions from its own games:\n" + metrics_table(*grade.own_games)
                          : "It has no games of its own, as it can't play this board's opening.\n";
  return text + "\n" + kIntervalNote + (is_of_set(grade.random_play) ? kSetNote : "");
}

std::string text_of(const Game& game, const TestResult& given) {
  return mistakes_text(game, given, "in your positions") + "Your positions:\n" +
         metrics_table(given) + "\n" + (given.is_cut_short ? "It was cut short.\n" : "") +
         kIntervalNote + (is_of_set(given) ? kSetNote : "");
}

std::string text_of(const Game& game, const Proof& proof) {
  const std::string start = format_position(game, proof.start);
  std::string text = start.empty() ? "" : fmt::format("From --moves \"{}\":\n", start);
  text += seat_text(game, proof, 0) + seat_text(game, proof, 1);
  if (proof.deterministic) return text;
  return text +
         "This player draws at random. That holds for one seed; with others it may do worse.\n";
}

}  // namespace boxilies
