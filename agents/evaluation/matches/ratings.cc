#include "agents/evaluation/matches/ratings.h"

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

double expected_score(const std::vector<double>& logits, const Pairing& pairing) {
  return 1 / (1 + std::exp(logits[pairing.opponent] - logits[pairing.player]));
}

// Of the log likelihood, with the anchor held still.
struct Derivatives {
  std::vector<double> slope;
  Square curvature;
};

Derivatives derivatives_at(const std::vector<double>& logits, std::span<const Pairing> pairings,
                           int anchor) {
  const std::vector<double> zeros(logits.size());
  Derivatives result = {zeros, Square(logits.size(), zeros)};
  for (const Pairing& pairing : pairings) {
    const Estimate score = pairing.match.score();
    const double games = score.samples + 1;
    const double points = score.value * score.samples + 0.5;
    const double expected = expected_score(logits, pairing);
    const auto sides = {std::pair(pairing.player, 1), std::pair(pairing.opponent, -1)};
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

// Of a match's points, as its pairs show it. At most, both games of a pair always agree.
double variance_of_points(const Match& match, double expected) {
  const Estimate score = match.score();
  const double games = score.samples + 1;
  const double error = games * (score.high - score.low) / (2 * kConfidenceErrors);
  return std::min(error * error, 2 * games * expected * (1 - expected));
}

}  // namespace

std::vector<Estimate> fit_elo(int players, std::span<const Pairing> pairings, int anchor) {
  constexpr int kMostSteps = 200;
  std::vector<double> logits(players);
  Square inverse_curvature;
  for (int round = 0; round < kMostSteps; ++round) {
    Derivatives at = derivatives_at(logits, pairings, anchor);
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

  // The fit takes games to be independent, so its errors come from the sandwich estimator.
  inverse_curvature[anchor][anchor] = 0;
  std::vector<Estimate> ratings;
  for (int i = 0; i < players; ++i) {
    const double elo = logits[i] * kEloPerLogit;
    double variance = 0;
    for (const Pairing& pairing : pairings) {
      const double influence =
          inverse_curvature[i][pairing.player] - inverse_curvature[i][pairing.opponent];
      variance += influence * influence *
                  variance_of_points(pairing.match, expected_score(logits, pairing));
    }
    const double error = std::sqrt(variance) * kEloPerLogit;
    ratings.push_back({elo, elo - kConfidenceErrors * error, elo + kConfidenceErrors * error});
  }
  for (const Pairing& pairing : pairings) {
    ratings[pairing.player].samples += pairing.match.distinct_games;
    ratings[pairing.opponent].samples += pairing.match.distinct_games;
  }
  return ratings;
}

Tournament play_tournament(const Game& game, std::span<const Entrant> entrants,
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
      if (players > kLargestRoundRobin && !std::has_single_bit(distance)) continue;
      ExecutionOptions own_openings = execution;
      own_openings.seed = derive_seed(execution.seed, tournament.pairings.size());
      MatchOptions heard = options;
      if (on_game) {
        heard.on_game = std::bind_front(on_game, entrants[player].name, entrants[opponent].name);
      }
      tournament.pairings.push_back({player, opponent,
                                     play_match(game, entrants[player].factory,
                                                entrants[opponent].factory, heard, own_openings)});
      if (!tournament.failure().empty()) return tournament;
    }
  }
  tournament.elo = fit_elo(players, tournament.pairings, tournament.anchor);
  return tournament;
}

}  // namespace boxilies
