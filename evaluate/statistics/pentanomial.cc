#include "evaluate/statistics/pentanomial.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace boxilies {
namespace {

// How many pairs had each result, on a scale from 0 to 1.
using Results = std::map<double, int>;

Results results_of(const Pentanomial& pairs) {
  Results results;
  for (int bin = 0; bin < std::ssize(pairs); ++bin) {
    if (pairs[bin] > 0) results[bin / 4.0] = pairs[bin];
  }
  return results;
}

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
double log_wealth(const Results& pairs, double score, double stake) {
  double sum = 0;
  for (const auto& [result, times] : pairs) sum += times * std::log1p(stake * (result - score));
  return sum;
}

// The log likelihood ratio against the likeliest distribution with this mean. By duality it is the
// wealth of the best stake in hindsight.
double log_likelihood_ratio(const Results& pairs, double score) {
  const double stake = boundary(-1 / (1 - score), 1 / score, [&](double tried) {
    double slope = 0;
    for (const auto& [result, times] : pairs) {
      const double gain = result - score;
      slope += times * gain / (1 + tried * gain);
    }
    return slope > 0;
  });
  return log_wealth(pairs, score, stake);
}

// Whether the true score lies beyond `score`, on the side of `direction`. The wealth of a mix of
// stakes is an e-process: if it doesn't, that ever reaches 1 / error with probability `error` at
// most (Ville's inequality).
bool lies_beyond(const Results& pairs, double score, int direction, double error) {
  constexpr int kStakes = 6;
  double stake = direction > 0 ? 0.9 / score : -0.9 / (1 - score);
  double wealth = 0;
  for (int i = 0; i < kStakes; ++i, stake /= 2) {
    wealth += std::exp(log_wealth(pairs, score, stake)) / kStakes;
  }
  return wealth >= 1 / error;
}

enum class Stopped : std::uint8_t {
  kAtFixedLength,
  kByOtherResults,  // Which go with these, as a score does with its margins.
  kByTheseResults,  // The interval is then the test's own: the means that it can't rule out.
};

Estimate mean_of(const Results& pairs, int independent, Stopped stopped) {
  int total = 0;
  double points = 0;
  for (const auto& [result, times] : pairs) {
    total += times;
    points += times * result;
  }
  if (total == 0) return {};
  const double mean = points / total;
  // The normal limit says nothing where all pairs agree. The exact bound for that is ln 20.
  const double exact = std::log(20);
  const double threshold = pairs.size() == 1 || stopped == Stopped::kByOtherResults
                               ? exact
                               : std::min(exact, std::pow(student_errors(independent - 1), 2) / 2);
  const auto is_plausible = [&](double score) {
    if (score <= 0 || score >= 1) return false;
    if (stopped == Stopped::kByTheseResults) {
      return !lies_beyond(pairs, score, score < mean ? 1 : -1, kDecisionError / 2);
    }
    return log_likelihood_ratio(pairs, score) * independent / total < threshold;
  };
  return {mean, boundary(mean, 0, is_plausible), boundary(mean, 1, is_plausible), independent};
}

}  // namespace

int pairs_in(const Pentanomial& pairs) { return std::reduce(pairs.begin(), pairs.end()); }

Estimate score_of(const Pentanomial& pairs, int independent, bool is_sequential) {
  return mean_of(results_of(pairs), independent,
                 is_sequential ? Stopped::kByTheseResults : Stopped::kAtFixedLength);
}

Estimate margin_of(const std::map<int, int>& pairs, int largest_margin, int independent,
                   bool is_sequential) {
  int total = 0;
  double sum = 0;
  for (const auto& [margins, times] : pairs) {
    total += times;
    sum += 0.5 * margins * times;
  }
  if (total == 0) return {};
  const double mean = sum / total;
  const double least = std::min<double>(pairs.begin()->first, mean - largest_margin) / 2;
  const double range = std::max<double>(pairs.rbegin()->first, mean + largest_margin) / 2 - least;
  Results results;
  for (const auto& [margins, times] : pairs) results[(margins / 2.0 - least) / range] = times;
  const Estimate share = mean_of(
      results, independent, is_sequential ? Stopped::kByOtherResults : Stopped::kAtFixedLength);
  return {mean, least + range * share.low, least + range * share.high, independent};
}

Decision decide(const Pentanomial& counted) {
  const Results pairs = results_of(counted);
  if (lies_beyond(pairs, 0.5, 1, kDecisionError / 2)) return Decision::kStronger;
  if (lies_beyond(pairs, 0.5, -1, kDecisionError / 2)) return Decision::kWeaker;
  const double least = 1 / (1 + std::pow(10, kEqualElo / 400));
  const bool is_equal = lies_beyond(pairs, least, 1, kDecisionError) &&
                        lies_beyond(pairs, 1 - least, -1, kDecisionError);
  return is_equal ? Decision::kEqual : Decision::kUndecided;
}

}  // namespace boxilies
