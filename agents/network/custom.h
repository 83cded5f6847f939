#pragma once

#include <memory>
#include <string>

#include "agents/network/architecture.h"

namespace boxilies {

inline constexpr const char* kCustomName = "custom";

// A user's own model, as far as a file tells of it: enough to keep its weights and to know it
// again, but not to run it. Whoever has its code derives from this.
class CustomArchitecture : public Architecture {
 public:
  // `description` is the same for models of one design.
  CustomArchitecture(std::string description, const Arrays& arrays);

  const std::string& description() const { return description_; }
  // Throws InputError, which names the first difference, unless the weights are of this design.
  void check_owns(const Weights& weights) const;

  NetworkShape usual_shape(const Game& game) const override;
  Layout layout(const Game& game, const NetworkShape& shape) const override;
  int activations(const Game& game, const NetworkShape& shape) const override;
  std::string obstacle(const GameSpec& trained, const GameSpec& game) const override;
  EvaluatorFactory evaluators(const Weights& weights, const Game& game,
                              Arithmetic arithmetic) const override;
  std::uint64_t cache_key(const Game& game, const State& state) const override;
  void transfer(const Weights& from, Weights& to) const override;
  // Each call of such a model has a large fixed cost.
  int games_per_batch() const override { return 1024; }

 private:
  std::string description_;
  Layout layout_;
};

NetworkShape custom_shape(std::shared_ptr<const CustomArchitecture> architecture = nullptr);

}  // namespace boxilies
