#include "agents/evaluation/statistics/pentanomial.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace boxilies {
namespace {

constexpr double share_in(std::size_t bin) { return static_cast<double>(bin) / 4; }

// The point between `inside` and `outside` where `holds` stops being true.
template <typename Predicate>
double boundary(double inside, double outside, const Predicate& holds) {
  for (int step = 0; step < 50; ++step) {
    const double middle = (inside + outside) / 2;
    (holds(middle) ? inside : outside) = middle;
  }
  return inside;
}

// The logarithm of what a gambler multiplies their wealth by, who bets `stake` times it on each
// pair that the score is above `score`. No bet gains on average if `score` is the truth.
double log_wealth(const Pentanomial& pairs, double score, double stake) {
  double sum = 0;
  for (std::size_t bin = 0; bin < pairs.size(); ++bin) {
    if (pairs[bin] > 0) sum += pairs[bin] * std::log1p(stake * (share_in(bin) - score));
  }
  return sum;
}

// The log likelihood ratio against the likeliest distribution with this mean. By duality it is the
// wealth of the best stake in hindsight.
double log_likelihood_ratio(const Pentanomial& pairs, double score) {
  const double stake = boundary(-1 / (1 - score), 1 / score, [&](double tried) {
    double slope = 0;
    for (std::size_t bin = 0; bin < pairs.size(); ++bin) {
      const double gain = share_in(bin) - score;
      if (pairs[bin] > 0) slope += pairs[bin] * gain / (1 + tried * gain);
    }
    return slope > 0;
  });
  return log_wealth(pairs, score, stake);
}

// Whether the true score lies beyond `score`, on the side of `direction`. The wealth of a mix of
// stakes is an e-process: if it doesn't, that ever reaches 1 / error with probability `error` at
// most (Ville's inequality).
bool lies_beyond(const Pentanomial& pairs, double score, int direction, double error) {
  constexpr int kStakes = 6;
  double stake = direction > 0 ? 0.9 / score : -0.9 / (1 - score);
  double wealth = 0;
  for (int i = 0; i < kStakes; ++i, stake /= 2) {
    wealth += std::exp(log_wealth(pairs, score, stake)) / kStakes;
  }
  return wealth >= 1 / error;
}

}  // namespace

int pairs_in(const Pentanomial& pairs) { return std::reduce(pairs.begin(), pairs.end()); }

Estimate score_of(const Pentanomial& pairs, int distinct) {
  const int total = pairs_in(pairs);
  if (total == 0) return {};
  double points = 0;
  for (std::size_t bin = 0; bin < pairs.size(); ++bin) points += pairs[bin] * share_in(bin);
  const double mean = points / total;
  // The normal limit says nothing where all pairs agree. The exact bound for that is ln 20.
  const double exact = std::log(20);
  const double threshold = std::ranges::max(pairs) == total
                               ? exact
                               : std::min(exact, std::pow(student_errors(distinct - 1), 2) / 2);
  const auto is_plausible = [&](double score) {
    return score > 0 && score < 1 &&
           log_likelihood_ratio(pairs, score) * distinct / total < threshold;
  };
  return {mean, boundary(mean, 0, is_plausible), boundary(mean, 1, is_plausible), distinct};
}

Decision decide(const Pentanomial& pairs) {
  if (lies_beyond(pairs, 0.5, 1, kDecisionError / 2)) return Decision::kStronger;
  if (lies_beyond(pairs, 0.5, -1, kDecisionError / 2)) return Decision::kWeaker;
  const double least = 1 / (1 + std::pow(10, kEqualElo / 400));
  const bool is_equal = lies_beyond(pairs, least, 1, kDecisionError) &&
                        lies_beyond(pairs, 1 - least, -1, kDecisionError);
  return is_equal ? Decision::kEqual : Decision::kUndecided;
}

}  // namespace boxilies
