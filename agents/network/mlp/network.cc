#include "agents/network/mlp/network.h"

#include <algorithm>
#include <cmath>

#include "agents/network/mlp/encoding.h"
#include "agents/network/mlp/views.h"
#include "env/game/placement.h"

namespace boxilies::mlp {
namespace {

std::string board_text(const GameSpec& spec) {
  const int holes = count(spec.holes);
  std::string text = std::to_string(spec.columns) + "x" + std::to_string(spec.rows);
  if (holes > 0) text += " with " + std::to_string(holes) + (holes == 1 ? " hole" : " holes");
  return text;
}

std::vector<Stone> sorted_kinds(const Hand& hand, Rotation rotation) {
  std::vector<Stone> stones;
  for (const NamedStone& entry : hand) stones.push_back(canonical(entry.stone, rotation));
  std::ranges::sort(stones);
  return stones;
}

bool is_whole_sets(const Hand& hand, int sets) {
  for (int arrows = 1; arrows <= kSetSize; ++arrows) {
    const auto has_arrows = [&](const NamedStone& entry) { return entry.stone.total() == arrows; };
    if (std::ranges::count_if(hand, has_arrows) != sets) return false;
  }
  return std::ssize(hand) == std::ptrdiff_t{sets} * kSetSize;
}

// Empty if there is none.
std::string difference_in_stones(const GameSpec& trained, const GameSpec& spec) {
  if (spec.random_stones) {
    return trained.random_stones ? "" : "it knows one set of stones, and the game deals any";
  }
  for (int seat = 0; seat < 2; ++seat) {
    const std::string player = seat == 0 ? "the first player" : "the second player";
    if (trained.random_stones) {
      const int sets = Game(trained).slots() / kSetSize;
      if (is_whole_sets(spec.hands[seat], sets)) continue;
      return "it plays hands of " + std::to_string(sets) +
             (sets == 1 ? " official set" : " official sets") + ", and " + player +
             " has other stones";
    }
    if (sorted_kinds(trained.hands[seat], spec.rotation) !=
        sorted_kinds(spec.hands[seat], spec.rotation)) {
      return player + " has other stones than it was trained with";
    }
  }
  return "";
}

class Mlp final : public Architecture {
 public:
  Layout layout(const Game& game, const NetworkShape& shape) const override {
    const Encoding encoding(game, shape.symmetric);
    const Views views(encoding, shape.width);
    const int units = views.count * views.width;
    // Sums stay near 1, and a small head makes the first policy nearly even.
    const auto bound = [](float scale, int summands) {
      return scale / std::sqrt(static_cast<float>(summands));
    };
    const float gain = shape.symmetric ? 0.5F : 1;  // Squares do better from a small start.
    Layout arrays;
    arrays[kEmbedding] = {
        {encoding.feature_count(), views.width}, bound(gain, 2 * game.length()), true};
    for (const std::string& name : linear_names(shape)) {
      const int outputs = name == kHead ? encoding.output_count() : units;
      arrays[name + ".weight"] = {{views.width, outputs}, bound(name == kHead ? 0.1F : 1, units)};
      arrays[name + ".bias"].shape = {outputs};
    }
    return arrays;
  }

  int activations(const Game& game, const NetworkShape& shape) const override {
    return shape.width * (shape.layers + 1) + Encoding(game, shape.symmetric).output_count();
  }

  // The order of the stones, their names and how they are turned make no difference.
  std::string incompatibility(const GameSpec& trained, const GameSpec& spec) const override {
    if (board_text(trained) != board_text(spec)) {
      return "its board is " + board_text(trained) + ", and the game's is " + board_text(spec);
    }
    if (trained.holes != spec.holes) return "its board has the holes elsewhere";
    if (trained.rotation != spec.rotation) return "it was trained with another `rotation` rule";
    if (trained.scoring != spec.scoring) return "it was trained with another `score` rule";
    return difference_in_stones(trained, spec);
  }

  EvaluatorFactory evaluators(const Weights& weights, const Game& game,
                              Arithmetic arithmetic) const override {
    if (const auto ops = simd_int8_ops(); ops && arithmetic == Arithmetic::kFastest) {
      return int8_evaluators(weights, game, *ops, simd_row_ops());
    }
    return float_evaluators(
        weights, game, arithmetic == Arithmetic::kPlainFloat ? plain_row_ops() : simd_row_ops());
  }

  // The features hold only what can still matter.

  std::uint64_t cache_key(const Game& game, const State& state) const override {
    return position_key(game, state);
  }

  void transfer(const Weights& from, Weights& to) const override { copy_shared_weights(from, to); }
};

}  // namespace

const Architecture& architecture() {
  static const Mlp only;
  return only;
}

std::vector<std::string> linear_names(const NetworkShape& shape) {
  std::vector<std::string> names(shape.layers + 1, kHead);
  for (int i = 0; i < shape.layers; ++i) names[i] = "layers." + std::to_string(i);
  return names;
}

}  // namespace boxilies::mlp
