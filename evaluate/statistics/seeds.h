#pragma once

#include <optional>
#include <vector>

#include "evaluate/statistics/estimate.h"

namespace boxilies {

// One figure of several runs that differ only in their seed. A few runs may agree by chance, so
// their variance is never taken for less than that of measuring one of them.
class SeedSpread {
 public:
  void add(const Estimate& run) { runs_.push_back(run); }

  // With Student's interval. That of one run has no width.
  Estimate mean() const;
  // With Welch's interval. Nothing unless both have two runs.
  std::optional<Estimate> minus(const SeedSpread& other) const;

 private:
  int size() const { return static_cast<int>(runs_.size()); }
  double average() const;
  double variance_of_mean() const;

  std::vector<Estimate> runs_;
};

}  // namespace boxilies
