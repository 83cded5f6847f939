#include "agents/evaluation/estimate.h"

#include <algorithm>
#include <cmath>

namespace boxilies {

Estimate Tally::mean() const {
  if (samples_ == 0) return {};
  const double mean = sum_ / samples_;
  const double variance = std::max(0.0, squares_ - sum_ * mean) / std::max(1, samples_ - 1);
  const double reach = kConfidenceErrors * std::sqrt(variance / samples_);
  return {mean, mean - reach, mean + reach, samples_};
}

Estimate Tally::share() const { return share_of(sum_, samples_); }

Estimate share_of(double hits, int samples) {
  if (samples == 0) return {};
  const double share = hits / samples;
  const double pull = kConfidenceErrors * kConfidenceErrors / samples;
  const double centre = (share + pull / 2) / (1 + pull);
  const double reach = std::sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull);
  return {share, std::clamp(centre - reach, 0.0, share), std::clamp(centre + reach, share, 1.0),
          samples};
}

}  // namespace boxilies
