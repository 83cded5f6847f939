#include "agents/network/conv/network.h"

#include <algorithm>
#include <cmath>

#include "env/game/placement.h"

namespace boxilies::conv {
namespace {

class Conv final : public Architecture {
 public:
  bool plays_any_game() const override { return true; }

  Layout layout(const Game& /*game*/, const NetworkShape& shape) const override {
    const int width = padded(shape.width);
    if (2 * width > kMaxWidth) {
      throw InputError("the width of a conv network is at most " + std::to_string(kMaxWidth / 2));
    }
    // Sums stay near 1, and small heads make the first policy nearly even.
    const auto bound = [](float gain, int summands) {
      return gain / std::sqrt(static_cast<float>(summands));
    };
    Layout arrays;
    arrays[kNodeEmbedding] = {{node_row::kCount, width}, bound(1, kNodeFeatures), true};
    arrays[kStoneEmbedding] = {{stone_row::kCount, kStoneWidth}, bound(1, kStoneFeatures), true};
    arrays[kPositionEmbedding] = {
        {position_row::kCount, 2 * width}, bound(0.5F, kPositionFeatures), true};
    const auto add = [&](const std::string& name, int inputs, int outputs, float gain) {
      arrays[name + ".weight"] = {{inputs, outputs}, bound(gain, inputs)};
      arrays[name + ".bias"].shape = {outputs};
    };
    add("hands", 4 * kStoneWidth, 2 * width, 1);
    for (int block = 0; block < shape.layers; ++block) {
      add(block_name(block, "mix"), width, 2 * width, 1);
      add(block_name(block, "broadcast"), 2 * width, width, 1);
      add(block_name(block, "out"), width, width, 0.7F);
      add(block_name(block, "pool"), 2 * width, 2 * width, 0.5F);
    }
    add("policy", width, kPolicyOutputs, 0.1F);
    add("value_hidden", 2 * width, width, 1);
    add("value", width, kValueOutputs, 0.1F);
    return arrays;
  }

  int activations(const Game& game, const NetworkShape& shape) const override {
    return game.length() * padded(shape.width) * (4 * shape.layers + 2);
  }

  std::string incompatibility(const GameSpec& /*trained*/,
                              const GameSpec& /*game*/) const override {
    return "";
  }

  EvaluatorFactory evaluators(const Weights& weights, const Game& game,
                              Arithmetic arithmetic) const override {
    return kernel_evaluators(weights, game, arithmetic);
  }

  std::uint64_t cache_key(const Game& game, const State& state) const override {
    return position_key(game, state) + game.key();
  }

  void transfer(const Weights& from, Weights& to) const override { to.arrays = from.arrays; }

  SearchSettings playing_settings(int simulations) const override {
    SearchSettings settings = Architecture::playing_settings(simulations);
    // On large boards a deeper, narrower search gets the better margins.
    settings.prior_temperature = 3;
    settings.c_puct = 0.5F;
    settings.optimism = 3;
    return settings;
  }

  Arithmetic timed_arithmetic() const override { return Arithmetic::kFastest; }
};

float sigmoid(float logit) { return 1 / (1 + std::exp(-logit)); }

}  // namespace

const Architecture& architecture() {
  static const Conv only;
  return only;
}

std::string block_name(int block, const char* part) {
  return "blocks." + std::to_string(block) + "." + part;
}

OutcomeProbabilities::OutcomeProbabilities(const Batch::Position& position,
                                           const float* value_outputs)
    : margin(static_cast<float>(position.lead) + 2 * value_outputs[0]),
      sharpness(std::exp(std::clamp(value_outputs[1], -kMostLogSharpness, kMostLogSharpness))),
      draw_width(position.lead % 2 == 0 ? 1 : 0),
      win(sigmoid(sharpness * (margin - draw_width))),
      no_loss(sigmoid(sharpness * (margin + draw_width))) {}

void write_logits(const Batch::Position& position, const float* outputs, const float* stones,
                  std::span<const Placement> moves, float* logits) {
  // A cell's moves come together, and among them the turns of a stone.
  int cell = kNoCell;
  int stone = -1;
  const float* own = nullptr;
  float product = 0;
  // By side: its terms, or zeros if it can have none.
  std::array<std::array<float, kSideTerms>, kSides> terms;
  for (const Placement& move : moves) {
    if (move.move.cell != cell) {
      cell = move.move.cell;
      stone = -1;
      own = outputs + std::ptrdiff_t{position.node_of_cell[cell]} * kPolicyOutputs;
      for (int side = 0; side < kSides; ++side) {
        const Neighbour other = neighbour_of(position, cell, side);
        const float* const beside = outputs + other.node * kPolicyOutputs + kNeighbourTerms;
        for (int term = 0; term < kSideTerms; ++term) {
          terms[side][term] = other.weights[term] * (own[kOwnTerms + term] + beside[term]);
        }
      }
    }
    if (position.stone_of_slot[move.move.slot] != stone) {
      stone = position.stone_of_slot[move.move.slot];
      std::array<float, 4> sums{};
#pragma GCC unroll 8
      for (int first = 0; first < kStoneWidth; first += 4) {
        for (int i = 0; i < 4; ++i) {
          sums[i] += own[first + i] * stones[stone * kStoneWidth + first + i];
        }
      }
      product = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    }
    float logit = product;
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) logit += terms[side][side_term(position, move, side)];
    *logits++ = logit;
  }
}

}  // namespace boxilies::conv
