#include "agents/network/weights.h"

#include <algorithm>
#include <cmath>

#include "agents/network/mlp/encoding.h"

namespace boxilies {
namespace {

std::size_t size_of(const Array& array) {
  std::size_t size = 1;
  for (const std::int64_t extent : array.shape) size *= extent;
  return size;
}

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

std::string difference(const GameSpec& trained, const GameSpec& spec) {
  if (board_text(trained) != board_text(spec)) {
    return "its board is " + board_text(trained) + ", and the game's is " + board_text(spec);
  }
  if (trained.holes != spec.holes) return "its board has the holes elsewhere";
  if (trained.rotation != spec.rotation) return "it was trained with another `rotation` rule";
  if (trained.scoring != spec.scoring) return "it was trained with another `score` rule";
  return difference_in_stones(trained, spec);
}

}  // namespace

std::string layer_name(int layer) { return "layers." + std::to_string(layer); }

std::vector<std::string> linear_names(NetworkShape shape) {
  std::vector<std::string> names(shape.layers + 1, kHead);
  for (int layer = 0; layer < shape.layers; ++layer) names[layer] = layer_name(layer);
  return names;
}

Arrays array_layout(const Game& game, NetworkShape shape) {
  const Encoding encoding(game);
  Arrays arrays;
  const auto add_linear = [&](const std::string& name, int outputs) {
    arrays[name + ".weight"].shape = {shape.width, outputs};
    arrays[name + ".bias"].shape = {outputs};
  };
  arrays[kEmbedding].shape = {encoding.feature_count(), shape.width};
  for (int layer = 0; layer < shape.layers; ++layer) add_linear(layer_name(layer), shape.width);
  add_linear(kHead, encoding.output_count());
  return arrays;
}

Weights initial_weights(const Game& game, NetworkShape shape, std::uint64_t seed) {
  Weights weights{game.spec(), shape, array_layout(game, shape)};
  Random random(seed);
  for (auto& [name, array] : weights.arrays) {
    array.values.resize(size_of(array));
    if (name.ends_with(".bias")) continue;
    // Sums stay near 1, and a small head makes the first policy nearly even.
    const int summands = name == kEmbedding ? 2 * game.length() : shape.width;
    const float gain = name.starts_with(kHead) ? 0.1F : 1.0F;
    const float bound = gain / std::sqrt(static_cast<float>(summands));
    for (float& value : array.values) value = bound * (2 * random.uniform() - 1);
  }
  return weights;
}

bool is_finite(const Arrays& arrays) {
  return std::ranges::all_of(arrays, [](const auto& entry) {
    return std::ranges::all_of(entry.second.values,
                               [](float value) { return std::isfinite(value); });
  });
}

void check_weights(const Weights& weights) {
  const Arrays layout = array_layout(Game(weights.game), weights.shape);
  for (const auto& [name, array] : weights.arrays) {
    if (!layout.contains(name)) throw InputError("the network has no array '" + name + "'");
  }
  for (const auto& [name, wanted] : layout) {
    const auto found = weights.arrays.find(name);
    if (found == weights.arrays.end()) throw InputError("the array '" + name + "' is missing");
    const Array& array = found->second;
    if (array.shape != wanted.shape || array.values.size() != size_of(wanted)) {
      throw InputError("the array '" + name + "' has the wrong shape for this network and game");
    }
  }
  if (!is_finite(weights.arrays)) throw InputError("a weight is not a finite number");
}

void check_can_play(const GameSpec& trained, const Game& game) {
  const std::string cause = difference(trained, game.spec());
  if (!cause.empty()) throw InputError("the bot can't play this game: " + cause);
}

}  // namespace boxilies
