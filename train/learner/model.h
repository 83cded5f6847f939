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

  // Evaluating, as the architecture's own evaluators do, takes three steps. Between its own
  // encode() and decode(), a model may leave the second to another of its kind.
  virtual void encode(const Game& game, std::span<const Query> queries) = 0;
  // For its own positions and those of `others`, in one batch.
  virtual void infer(const Tensors& parameters, std::span<Model* const> others) = 0;
  virtual void decode(const Game& game, std::span<Query> queries) = 0;

  // So many samples pay for the sums of gradients, and stay in a CPU's caches.
  virtual int shard_size() const = 0;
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
std::unique_ptr<Model> make_model(const Game& game, const NetworkShape& shape, at::ScalarType type);

}  // namespace boxilies
