#pragma once

#include <cstdint>

namespace boxilies {

enum class Selection : std::uint8_t { kGumbel, kPuct };

struct SearchSettings {
  Selection selection = Selection::kGumbel;
  // Each adds one position to the tree. A search stops sooner if it has nothing left to learn.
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

  bool operator==(const SearchSettings&) const = default;
};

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
