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

double Tally::variance() const {
  return std::max(0.0, squares_ - sum_ * (sum_ / samples_)) / std::max(1, samples_ - 1);
}

double Tally::effective_samples() const {
  if (clusters() < 2 || clusters() == samples_) return samples_;
  if (variance() < 1e-12) return clusters();
  double squares = 0;
  for (const auto& [key, cluster] : clusters_) {
    squares += std::pow((cluster.sum - sum_ / samples_ * cluster.samples) / samples_, 2);
  }
  const double of_mean = squares * clusters() / (clusters() - 1) *
                         std::pow(student_errors(clusters() - 1) / student_errors(samples_ - 1), 2);
  return std::clamp(variance() / std::max(of_mean, 1e-300), 1.0, 1.0 * samples_);
}

// Without any spread this gives 3 steps / units(): the rule of three.
Estimate Tally::student(double step) const {
  if (samples_ == 0) return {};
  const double effective = effective_samples();
  const double unseen = 2.3 * step * step / units() * (effective / units());
  return Estimate::around(
      sum_ / samples_, student_errors(samples_ - 1) * std::sqrt((variance() + unseen) / effective),
      units());
}

Estimate Tally::mean() const { return student(0); }
Estimate Tally::stepped_mean(double step) const { return student(step); }

Estimate Tally::share() const {
  if (clusters() < 2) return share_of(sum_, samples_);
  const double effective = effective_samples();
  Estimate share = share_of(sum_ / samples_ * effective, effective);
  share.value = sum_ / samples_;
  share.samples = clusters();
  return allowing_for_another(share, clusters());
}

Estimate allowing_for_another(Estimate share, int clusters) {
  const double seen = clusters / (clusters + kConfidenceErrors * kConfidenceErrors);
  share.low = std::min(share.low, seen * share.value);
  share.high = std::max(share.high, 1 - seen * (1 - share.value));
  return share;
}

Estimate share_of(double hits, double samples) {
  if (samples == 0) return {};
  const double share = hits / samples;
  const double shrinkage = kConfidenceErrors * kConfidenceErrors / samples;
  const double centre = (share + shrinkage / 2) / (1 + shrinkage);
  const double half_width =
      std::sqrt(shrinkage * share * (1 - share) + shrinkage * shrinkage / 4) / (1 + shrinkage);
  return {share, std::clamp(centre - half_width, 0.0, share),
          std::clamp(centre + half_width, share, 1.0), static_cast<int>(samples)};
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
