#include "evaluate/statistics/estimate.h"

#include <algorithm>
#include <cmath>

namespace boxilies {

// By its Cornish-Fisher series, which is within 1% from 2 degrees on.
double student_errors(int degrees) {
  if (degrees < 2) return 12.71;
  const double x = 1.0 / degrees;
  return kConfidenceErrors + x * (2.372 + x * (2.823 + x * (2.556 + x * 1.590)));
}

Estimate Tally::student(double added_variance) const {
  const double mean = sum_ / samples_;
  const double variance = std::max(0.0, squares_ - sum_ * mean) / std::max(1, samples_ - 1);
  const double half_width =
      student_errors(samples_ - 1) * std::sqrt((variance + added_variance) / samples_);
  return {mean, mean - half_width, mean + half_width, samples_};
}

Estimate Tally::mean() const { return samples_ == 0 ? Estimate() : student(0); }

// Without any spread this gives 3 steps / samples: the rule of three.
Estimate Tally::stepped_mean(double step) const {
  return samples_ == 0 ? Estimate() : student(2.3 * step * step / samples_);
}

Estimate Tally::share() const { return share_of(sum_, samples_); }

Estimate share_of(double hits, int samples) {
  if (samples == 0) return {};
  const double share = hits / samples;
  const double shrinkage = kConfidenceErrors * kConfidenceErrors / samples;
  const double centre = (share + shrinkage / 2) / (1 + shrinkage);
  const double half_width =
      std::sqrt(shrinkage * share * (1 - share) + shrinkage * shrinkage / 4) / (1 + shrinkage);
  return {share, std::clamp(centre - half_width, 0.0, share),
          std::clamp(centre + half_width, share, 1.0), samples};
}

}  // namespace boxilies
