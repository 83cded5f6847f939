#pragma once

#include <memory>
#include <optional>
#include <span>

#include "train/learner.h"
#include "train/learner/tensors.h"

namespace boxilies {

// Part of a batch.
struct Shard {
  std::span<const Sample> samples;
  std::span<const int> symmetries;  // For each sample, one of symmetries_of() its game.
  float share = 1;                  // What each sample counts for in the batch's mean.
};

// Losses under autograd, summed over samples.
struct LossTensors {
  at::Tensor policy;
  at::Tensor value;
  at::Tensor margin_error;
};

// An Architecture in LibTorch. One thread uses a model at a time.
class Model {
 public:
  virtual ~Model() = default;

  // As the architecture's own evaluators.
  virtual void evaluate(const Tensors& parameters, const Game& game, std::span<Query> batch) = 0;
  // The reference, and what runs on a GPU.
  virtual LossTensors loss(const Tensors& parameters, const Shard& shard) = 0;
  // A fast path for the CPU, if there is one: sets the gradients that autograd would.
  virtual std::optional<Losses> hand_written_gradient(const Tensors& /*parameters*/,
                                                      const Shard& /*shard*/,
                                                      Tensors& /*gradients*/) {
    return std::nullopt;
  }
};

// Its products are in `type`. What it takes and gives is float.
std::unique_ptr<Model> make_model(const Game& game, NetworkShape shape, at::ScalarType type);

}  // namespace boxilies
