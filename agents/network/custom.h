#pragma once

#include <memory>
#include <string>

#include "agents/network/architecture.h"

namespace boxilies {

inline constexpr const char* kCustomName = "custom";
// The first in which a model's tensors have their own types. Before, all were float32.
inline constexpr int kModelFormatVersion = 2;

// A user's own model, as far as a file tells of it: enough to keep its weights and to know it
// again, but not to run it. Whoever has its code derives from this.
class CustomArchitecture : public Architecture {
 public:
  // `description` is the same for models of one design.
  CustomArchitecture(std::string description, const Arrays& arrays,
                     int format_version = kModelFormatVersion);

  const std::string& description() const { return description_; }
  int format_version() const { return format_version_; }

  NetworkShape usual_shape(const Game& game) const override;
  Layout layout(const Game& game, const NetworkShape& shape) const override;
  int activations(const Game& game, const NetworkShape& shape) const override;
  std::string incompatibility(const GameSpec& trained, const GameSpec& game) const override;
  EvaluatorFactory evaluators(const Weights& weights, const Game& game,
                              Arithmetic arithmetic) const override;
  std::uint64_t cache_key(const Game& game, const State& state) const override;
  void transfer(const Weights& from, Weights& to) const override;
  // Each call of such a model has a large fixed cost.
  int games_per_batch() const override { return 1024; }

 private:
  std::string description_;
  int format_version_;
  Layout layout_;
};

// Throws InputError for the weights of a built-in network.
const CustomArchitecture& custom_architecture_of(const Weights& weights);
NetworkShape custom_shape(std::shared_ptr<const CustomArchitecture> architecture = nullptr);

}  // namespace boxilies
