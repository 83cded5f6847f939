#include "evaluate/statistics/estimate.h"

#include <algorithm>
#include <cmath>

namespace boxilies {
namespace {

double average_of(std::span<const Estimate> runs) {
  double sum = 0;
  for (const Estimate& run : runs) sum += run.value;
  return sum / static_cast<double>(runs.size());
}

// A few runs may agree by chance, so their variance is never taken for less than that of measuring
// one of them.
double variance_of_mean(std::span<const Estimate> runs) {
  const auto size = static_cast<double>(runs.size());
  const double centre = average_of(runs);
  double between = 0;
  double within = 0;
  for (const Estimate& run : runs) {
    between += std::pow(run.value - centre, 2) / (size - 1);
    within += std::pow((run.high - run.low) / (2 * kConfidenceErrors), 2) / size;
  }
  return std::max(between, within) / size;
}

}  // namespace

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
  return Estimate::around(mean, half_width, samples_);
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

Estimate mean_of_runs(std::span<const Estimate> runs) {
  const int size = static_cast<int>(runs.size());
  if (size == 0) return {};
  const double half_width =
      size < 2 ? 0 : student_errors(size - 1) * std::sqrt(variance_of_mean(runs));
  return Estimate::around(average_of(runs), half_width, size);
}

Estimate difference_of_runs(std::span<const Estimate> runs, std::span<const Estimate> others) {
  const int size = static_cast<int>(runs.size());
  const int other_size = static_cast<int>(others.size());
  if (size < 2 || other_size < 2) return {};
  const double one = variance_of_mean(runs);
  const double two = variance_of_mean(others);
  double half_width = 0;
  if (one + two > 0) {
    const double degrees =
        std::pow(one + two, 2) / (one * one / (size - 1) + two * two / (other_size - 1));
    half_width = student_errors(static_cast<int>(std::lround(degrees))) * std::sqrt(one + two);
  }
  return Estimate::around(average_of(runs) - average_of(others), half_width, size + other_size);
}

}  // namespace boxilies
