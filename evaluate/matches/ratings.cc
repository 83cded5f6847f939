#include "evaluate/matches/ratings.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace boxilies {
namespace {

constexpr int kLargestRoundRobin = 8;
constexpr double kEloPerLogit = 400 / std::numbers::ln10;

using Square = std::vector<std::vector<double>>;

// Gauss-Jordan in place. A positive definite matrix needs no pivoting.
void invert(Square& matrix) {
  for (std::size_t pivot = 0; pivot < matrix.size(); ++pivot) {
    const double scale = 1 / std::exchange(matrix[pivot][pivot], 1.0);
    for (double& entry : matrix[pivot]) entry *= scale;
    for (std::size_t row = 0; row < matrix.size(); ++row) {
      if (row == pivot) continue;
      const double factor = std::exchange(matrix[row][pivot], 0.0);
      for (std::size_t column = 0; column < matrix.size(); ++column) {
        matrix[row][column] -= factor * matrix[pivot][column];
      }
    }
  }
}

double logistic(double logit) { return 1 / (1 + std::exp(-logit)); }

double rated(double score) { return std::clamp(score, kLeastRatedScore, 1 - kLeastRatedScore); }

// A match as the fit sees it.
struct RatedMatch {
  int player;
  int opponent;
  Estimate score;

  double gap(const std::vector<double>& logits) const { return logits[player] - logits[opponent]; }
};

// Of the log likelihood, with the anchor held still.
struct Derivatives {
  std::vector<double> slope;
  Square curvature;
};

Derivatives derivatives_at(const std::vector<double>& logits, std::span<const RatedMatch> matches,
                           int anchor) {
  const std::vector<double> zeros(logits.size());
  Derivatives result = {zeros, Square(logits.size(), zeros)};
  for (const RatedMatch& match : matches) {
    const double games = match.score.samples;
    const double points = games * rated(match.score.value);
    const double expected = logistic(match.gap(logits));
    const auto sides = {std::pair(match.player, 1), std::pair(match.opponent, -1)};
    for (const auto& [row, row_sign] : sides) {
      if (row == anchor) continue;
      result.slope[row] += row_sign * (points - games * expected);
      for (const auto& [column, column_sign] : sides) {
        if (column == anchor) continue;
        result.curvature[row][column] += row_sign * column_sign * games * expected * (1 - expected);
      }
    }
  }
  result.curvature[anchor][anchor] = 1;
  return result;
}

// How far a rating moves when each match's score goes to the end of its own interval that pulls it
// in `direction`. The matches are independent, so their pulls add in squares. The ratings give way
// along `covariance`, this player's row, until the scores that they expect make up for that. So
// near a clean sweep a rating can be far higher but hardly lower, which the curvature alone would
// miss.
double reach_of(std::size_t player, int direction, const std::vector<double>& logits,
                const std::vector<double>& covariance, std::span<const RatedMatch> matches) {
  if (covariance[player] == 0) return 0;
  // Of a match's gap, for each step of the rating in that direction.
  const auto pace = [&](const RatedMatch& match) {
    return direction * match.gap(covariance) / covariance[player];
  };
  double in_squares = 0;
  double together = 0;
  for (const RatedMatch& match : matches) {
    const auto pull_to = [&](double end) {
      return std::abs(pace(match) * match.score.samples * (rated(end) - rated(match.score.value)));
    };
    const double along = pull_to(pace(match) > 0 ? match.score.high : match.score.low);
    const double against = pull_to(pace(match) > 0 ? match.score.low : match.score.high);
    // A few lost games give a lopsided interval, but those of several matches add up to an even
    // one.
    in_squares = std::hypot(in_squares, std::max(along, std::sqrt(along * against)));
    together += along;
  }
  const double pull = std::min(in_squares, together);
  double least = 0;
  double most = 20;
  for (int step = 0; step < 40; ++step) {
    const double reach = (least + most) / 2;
    double resistance = 0;
    for (const RatedMatch& match : matches) {
      const double gap = match.gap(logits);
      resistance +=
          pace(match) * match.score.samples * (logistic(gap + reach * pace(match)) - logistic(gap));
    }
    (resistance < pull ? least : most) = reach;
  }
  return least;
}

}  // namespace

std::vector<Estimate> fit_elo(int players, std::span<const Pairing> pairings, int anchor) {
  constexpr int kMostSteps = 200;
  std::vector<RatedMatch> matches;
  for (const auto& [player, opponent, match] : pairings) {
    matches.push_back({player, opponent, match.score()});
  }
  std::vector<double> logits(players);
  Square inverse_curvature;
  for (int round = 0; round < kMostSteps; ++round) {
    Derivatives at = derivatives_at(logits, matches, anchor);
    inverse_curvature = std::move(at.curvature);
    invert(inverse_curvature);
    std::vector<double> step;
    double longest = 0;
    for (const std::vector<double>& row : inverse_curvature) {
      step.push_back(std::inner_product(row.begin(), row.end(), at.slope.begin(), 0.0));
      longest = std::max(longest, std::abs(step.back()));
    }
    if (longest < 1e-9) break;
    // Newton's method, in short steps, since a long one can overshoot.
    for (int i = 0; i < players; ++i) logits[i] += step[i] / std::max(1.0, longest);
  }

  inverse_curvature[anchor][anchor] = 0;
  std::vector<Estimate> ratings;
  for (std::size_t i = 0; i < logits.size(); ++i) {
    const auto end = [&](int direction) {
      return kEloPerLogit * (logits[i] + direction * reach_of(i, direction, logits,
                                                              inverse_curvature[i], matches));
    };
    ratings.push_back({kEloPerLogit * logits[i], end(-1), end(1)});
  }
  for (const RatedMatch& match : matches) {
    for (const int i : {match.player, match.opponent}) ratings[i].samples += match.score.samples;
  }
  return ratings;
}

Tournament play_tournament(const Games& games, std::span<const Entrant> entrants,
                           const MatchOptions& options, const ExecutionOptions& execution,
                           const GameListener& on_game) {
  const int players = static_cast<int>(entrants.size());
  if (players < 2) throw InputError("matches need at least two players");
  Tournament tournament;
  for (int player = 0; player < players; ++player) {
    tournament.names.push_back(entrants[player].name);
    if (entrants[player].name == "random") tournament.anchor = player;
  }
  for (int player = 0; player < players; ++player) {
    for (int opponent = player + 1; opponent < players; ++opponent) {
      const auto distance = static_cast<unsigned>(opponent - player);
      if (!options.all_pairs && players > kLargestRoundRobin && !std::has_single_bit(distance)) {
        continue;
      }
      ExecutionOptions own_openings = execution;
      own_openings.seed = derive_seed(execution.seed, tournament.pairings.size());
      MatchOptions heard = options;
      if (on_game) {
        heard.on_game = std::bind_front(on_game, entrants[player].name, entrants[opponent].name);
      }
      tournament.pairings.push_back({player, opponent,
                                     play_match(games, entrants[player].factory,
                                                entrants[opponent].factory, heard, own_openings)});
      const Match& match = tournament.pairings.back().match;
      const bool is_last = player == players - 2;
      if (!match.failure.empty() ||
          (match.is_cut_short && (!is_last || pairs_in(match.pairs) == 0))) {
        return tournament;
      }
    }
  }
  tournament.elo = fit_elo(players, tournament.pairings, tournament.anchor);
  return tournament;
}

}  // namespace boxilies
