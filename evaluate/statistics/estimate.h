#pragma once

#include <map>
#include <span>

namespace boxilies {

// The standard errors on each side of a 95% confidence interval.
inline constexpr double kConfidenceErrors = 1.96;

// The same where the standard error is itself estimated: Student's 97.5% quantile.
double student_errors(int degrees);

// A measured value with its 95% confidence interval. Without samples it says nothing.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
  int samples = 0;

  static Estimate around(double value, double half_width, int samples) {
    return {value, value - half_width, value + half_width, samples};
  }
  bool operator==(const Estimate&) const = default;
};

// Sums up samples.
class Tally {
 public:
  void add(double sample) {
    ++samples_;
    sum_ += sample;
    squares_ += sample * sample;
  }
  // The samples of one cluster, such as a game of a set, are alike. Where there are several
  // clusters, an interval is about further ones, and they count as its samples.
  void add(double sample, int cluster) {
    add(sample);
    clusters_[cluster].sum += sample;
    ++clusters_[cluster].samples;
  }
  int clusters() const { return static_cast<int>(clusters_.size()); }
  // So many independent samples would say as much (Korn and Graubard, 1998).
  double effective_samples() const;

  // With Student's interval.
  Estimate mean() const;
  // For samples that move in steps of `step`. Where all agree, a rare step may just not have come
  // up, so the interval keeps a width.
  Estimate stepped_mean(double step) const;
  int samples() const { return samples_; }
  // For samples from 0 to 1.
  Estimate share() const;

 private:
  struct Cluster {
    double sum = 0;
    int samples = 0;
  };

  int units() const { return clusters() > 1 ? clusters() : samples_; }
  double variance() const;
  Estimate student(double step) const;

  int samples_ = 0;
  double sum_ = 0;
  double squares_ = 0;
  std::map<int, Cluster> clusters_;
};

// With Wilson's interval, which stays honest near 0 and 1.
Estimate share_of(double hits, double samples);
// Widens a share's interval, as the next cluster may be unlike all that came up.
Estimate allowing_for_another(Estimate share, int clusters);

// Of runs that differ only in their seed, with Student's interval. That of one run has no width.
Estimate mean_of_runs(std::span<const Estimate> runs);
// With Welch's interval. Without samples unless both have two runs.
Estimate difference_of_runs(std::span<const Estimate> runs, std::span<const Estimate> others);

}  // namespace boxilies
