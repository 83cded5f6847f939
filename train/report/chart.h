#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "train/report/history.h"

namespace boxilies {

// How a number is written: 98.5%, 1.25 M, or 0.0312.
enum class Unit : std::uint8_t { kShare, kCount, kPlain };

std::string format_figure(double value, Unit unit);
std::string format_duration(double seconds);

struct ChartSeries {
  std::string key;  // In the history's rows.
  std::string label;
};

// Series that share a scale.
struct Chart {
  std::string title;
  std::string caption;
  Unit unit = Unit::kPlain;
  std::vector<ChartSeries> series;
  bool from_zero = false;        // Else the noise of a steady figure would look like change.
  bool by_games = false;         // Else by time.
  bool skips_untrained = false;  // Beside that point, all later progress looks small.
};

// An HTML figure that plots the series over the training, with a band where the rows have KEY_low
// and KEY_high. Empty if no row has any of them.
std::string chart_figure(const Chart& chart, const History& history);

}  // namespace boxilies
