#include "evaluate/statistics/seeds.h"

#include <algorithm>
#include <cmath>

namespace boxilies {

double SeedSpread::average() const {
  double sum = 0;
  for (const Estimate& run : runs_) sum += run.value;
  return sum / size();
}

double SeedSpread::variance_of_mean() const {
  const double centre = average();
  double between = 0;
  double within = 0;
  for (const Estimate& run : runs_) {
    between += std::pow(run.value - centre, 2) / (size() - 1);
    within += std::pow((run.high - run.low) / (2 * kConfidenceErrors), 2) / size();
  }
  return std::max(between, within) / size();
}

Estimate SeedSpread::mean() const {
  if (runs_.empty()) return {};
  const double half_width =
      size() < 2 ? 0 : student_errors(size() - 1) * std::sqrt(variance_of_mean());
  return {average(), average() - half_width, average() + half_width, size()};
}

std::optional<Estimate> SeedSpread::minus(const SeedSpread& other) const {
  if (size() < 2 || other.size() < 2) return std::nullopt;
  const double one = variance_of_mean();
  const double two = other.variance_of_mean();
  const double difference = average() - other.average();
  double half_width = 0;
  if (one + two > 0) {
    const double degrees =
        std::pow(one + two, 2) / (one * one / (size() - 1) + two * two / (other.size() - 1));
    half_width = student_errors(static_cast<int>(std::lround(degrees))) * std::sqrt(one + two);
  }
  return Estimate{difference, difference - half_width, difference + half_width,
                  size() + other.size()};
}

}  // namespace boxilies
