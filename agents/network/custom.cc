#include "agents/network/custom.h"

#include <algorithm>
#include <utility>

namespace boxilies {
namespace {

constexpr const char* kNeedsItsCode =
    "it is a model that was written in Python, and plays only there: "
    "boxilies.Player(boxilies.load_weights(model, path), game)";

}  // namespace

CustomArchitecture::CustomArchitecture(std::string description, const Arrays& arrays,
                                       int format_version)
    : description_(std::move(description)), format_version_(format_version) {
  for (const auto& [name, array] : arrays) layout_[name] = {array.shape};
}

const CustomArchitecture& custom_architecture_of(const Weights& weights) {
  if (weights.shape.custom) return *weights.shape.custom;
  throw InputError("these are the weights of a bot of architecture " +
                   architecture_names()[weights.shape.architecture] + ", and not of this model");
}

NetworkShape CustomArchitecture::usual_shape(const Game& /*game*/) const { return custom_shape(); }

Layout CustomArchitecture::layout(const Game& /*game*/, const NetworkShape& /*shape*/) const {
  return layout_;
}

// Only its inputs and outputs are known.
int CustomArchitecture::activations(const Game& game, const NetworkShape& /*shape*/) const {
  return game.action_count();
}

std::string CustomArchitecture::incompatibility(const GameSpec& /*trained*/,
                                                const GameSpec& /*game*/) const {
  return kNeedsItsCode;
}

EvaluatorFactory CustomArchitecture::evaluators(const Weights& /*weights*/, const Game& /*game*/,
                                                Arithmetic /*arithmetic*/) const {
  throw InputError(kNeedsItsCode);
}

// The model sees all of a position, covered sides too.
std::uint64_t CustomArchitecture::cache_key(const Game& game, const State& state) const {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(&state), game.state_bytes()});
}

void CustomArchitecture::transfer(const Weights& /*from*/, Weights& /*to*/) const {
  throw InputError(kNeedsItsCode);
}

NetworkShape custom_shape(std::shared_ptr<const CustomArchitecture> architecture) {
  static const int place = static_cast<int>(architecture_names().size()) - 1;
  return {1, 0, place, std::move(architecture)};
}

}  // namespace boxilies
