#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cli/bench/timing.h"
#include "train/config/config.h"

namespace boxilies {

struct BenchmarkSettings {
  TrainConfig config;  // Gives the game, the search and the sizes.
  Weights weights;
  double seconds = 1;  // For each figure.
  int threads = 2;     // To compare with one.
  int scale = 10;      // To compare with the usual sizes.
};

struct Figure {
  std::string part;
  std::string name;
  Spread value;
  std::string unit;  // "x" for a ratio.
};

using FigurePrinter = std::function<void(const Figure&)>;

// In the order in which they run. All but the last, `growth`, run by default.
std::vector<std::string> benchmark_parts();

// Throws InputError, before it measures anything, for a part that doesn't exist or weights that
// can't play the game.
void run_benchmark(std::span<const std::string> parts, const BenchmarkSettings& settings,
                   const FigurePrinter& print);

}  // namespace boxilies
