#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "env/base/settings.h"

namespace boxilies {

inline constexpr int kDefaultSimulations = 256;
inline constexpr int kMaxSimulations = 1'000'000;

// The solver takes over wherever that is quicker than searching on.
inline constexpr int kAutoEndgame = -1;
// Roughly. It is for weighing a search against the solver.
inline constexpr double kSecondsPerSimulation = 1e-5;
inline constexpr std::size_t kDefaultSearchBytes = std::size_t{256} << 20;

enum class Selection : std::uint8_t { kGumbel, kPuct };

struct SearchSettings {
  Selection selection = Selection::kGumbel;
  // Each adds one position to the graph. A search stops sooner if it has nothing left to learn.
  int simulations = 32;
  // Whether to explore with noise, as self-play does. Without it the seed makes no difference.
  bool explores = false;
  // What the margin counts for beside winning.
  float margin_weight = 0.3F;
  // Logits are divided by this. Above 1, a move that the network has written off still gets a look.
  float prior_temperature = 1;
  // A position's value is a mean over the visits to its moves, each weighted by exp(optimism * its
  // utility). Above 0 it leans to the best moves, as minimax would.
  float optimism = 0;

  // Gumbel: the moves considered at the root, and how much values count against priors.
  int candidates = 16;
  float c_scale = 1.5F;

  // PUCT: how much priors count against values. When exploring, the share of Dirichlet noise in the
  // root's priors, its concentration summed over all moves, and the temperature of the choice.
  float c_puct = 1.5F;
  float noise_share = 0.25F;
  float noise_concentration = 10.0F;
  float temperature = 0.5F;

  // The most simulations that one thread has under way, for an evaluator that is quicker in
  // batches.
  int leaves = 1;
  // The solver takes positions with at most so many empty cells.
  int endgame = 0;
  // For the graph, and for the solver. A search ends when its graph is full.
  std::size_t memory_bytes = kDefaultSearchBytes;
  std::size_t solver_bytes = kDefaultSearchBytes / 8;

  bool operator==(const SearchSettings&) const = default;
};

// What a setting may be: a number in a range, or a word that stands for its place in a list.

// Calls visit(key, field, what it may be) for each setting that users can give.
template <typename Settings, typename Visit>
void for_each_search_setting(Settings& settings, const Visit& visit) {
  visit("search", settings.selection, Words{"gumbel", "puct"});
  visit("simulations", settings.simulations, Range{2, kMaxSimulations});
  visit("margin_weight", settings.margin_weight, Range{0, 10});
  visit("prior_temperature", settings.prior_temperature, Range{0.01, 100});
  visit("optimism", settings.optimism, Range{0, 20});
  visit("candidates", settings.candidates, Range{2, 1024});
  visit("c_scale", settings.c_scale, Range{0.001, 100});
  visit("c_puct", settings.c_puct, Range{0.001, 100});
  visit("noise_share", settings.noise_share, Range{0, 1});
  visit("noise_concentration", settings.noise_concentration, Range{0.001, 1e4});
  visit("temperature", settings.temperature, Range{0, 100});
}

// How a bot searches when it plays to win.
constexpr SearchSettings playing_settings(int simulations) {
  return {.selection = Selection::kPuct,
          .simulations = simulations,
          .margin_weight = 0.2F,
          .prior_temperature = 4,
          .optimism = 2,
          .c_puct = 1};
}

}  // namespace boxilies
