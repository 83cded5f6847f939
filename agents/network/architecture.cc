#include "agents/network/architecture.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace boxilies {

#define BOXILIES_DECLARE(name)        \
  namespace name {                    \
  const Architecture& architecture(); \
  }
BOXILIES_ARCHITECTURES(BOXILIES_DECLARE)
#undef BOXILIES_DECLARE

const Words& architecture_names() {
#define BOXILIES_NAME(name) #name,
  static const Words names = {BOXILIES_ARCHITECTURES(BOXILIES_NAME)};
  return names;
}

const Architecture* find_architecture(const std::string& name) {
#define BOXILIES_FIND(each) \
  if (name == #each) return &each::architecture();
  BOXILIES_ARCHITECTURES(BOXILIES_FIND)
  return nullptr;
}

bool plays_any_game(const std::string& architecture) {
  const Architecture* const found = find_architecture(architecture);
  return found != nullptr && found->plays_any_game();
}

const Architecture& architecture_of(const NetworkShape& shape) {
  if (const Architecture* const found = find_architecture(shape.architecture)) return *found;
  throw InputError(
      "this bot is a model that was written in Python, so it needs its code: write "
      "RUN,model=FILE.py:NAME for eval, move, play and an export to ONNX, or "
      "boxilies.Player(boxilies.load_weights(model, path), game). For the rest, make it the "
      "teacher of a built-in network");
}

const ModelDesign& design_of(const Weights& weights) {
  if (weights.model) return *weights.model;
  throw InputError("these are the weights of a bot of architecture " + weights.shape.architecture +
                   ", and not of this model");
}

std::int64_t ArraySpec::size() const {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
}

Layout layout_of(const Weights& weights) {
  return architecture_of(weights.shape).layout(Game(weights.game), weights.shape);
}

Weights initial_weights(const Game& game, const NetworkShape& shape, std::uint64_t seed) {
  Weights weights{game.spec(), shape};
  Random random(seed);
  for (const auto& [name, spec] : layout_of(weights)) {
    Array& array = weights.arrays[name] = {spec.shape, std::vector<float>(spec.size())};
    if (spec.initial_bound == 0) continue;
    for (float& value : array.values) value = spec.initial_bound * (2 * random.uniform() - 1);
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
  const Layout layout = layout_of(weights);
  for (const auto& [name, array] : weights.arrays) {
    if (!layout.contains(name)) throw InputError("the network has no array '" + name + "'");
  }
  for (const auto& [name, wanted] : layout) {
    const auto found = weights.arrays.find(name);
    if (found == weights.arrays.end()) throw InputError("the array '" + name + "' is missing");
    const Array& array = found->second;
    if (array.shape != wanted.shape || std::ssize(array.values) != wanted.size()) {
      throw InputError("the array '" + name + "' has the wrong shape for this network and game");
    }
  }
  if (!is_finite(weights.arrays)) throw InputError("a weight is not a finite number");
}

bool can_play(const Weights& weights, const Game& game) {
  return !weights.model &&
         architecture_of(weights.shape).incompatibility(weights.game, game.spec()).empty();
}

void check_can_play(const Weights& weights, const Game& game) {
  const std::string cause =
      architecture_of(weights.shape).incompatibility(weights.game, game.spec());
  if (!cause.empty()) throw InputError("the bot can't play this game: " + cause);
}

EvaluatorFactory evaluators_of(const Weights& weights, const Game& game, Arithmetic arithmetic) {
  check_can_play(weights, game);
  return architecture_of(weights.shape).evaluators(weights, game, arithmetic);
}

void transfer_weights(const Weights& from, Weights& to) {
  const auto text_of = [&](const NetworkShape& shape) {
    if (from.shape.architecture != to.shape.architecture) {
      return "architecture " + shape.architecture;
    }
    if (from.shape.symmetric != to.shape.symmetric) {
      return std::string("symmetric: ") + (shape.symmetric ? "true" : "false");
    }
    return "width " + std::to_string(shape.width) + " and layers " + std::to_string(shape.layers);
  };
  if (from.shape != to.shape) {
    throw InputError("the bot to start from has " + text_of(from.shape) +
                     ", but the run asks for " + text_of(to.shape));
  }
  architecture_of(to.shape).transfer(from, to);
}

}  // namespace boxilies
