#pragma once

#include <memory>
#include <span>
#include <vector>

#include "train/learner.h"
#include "train/learner/upload.h"
#include "train/loss/layers.h"

namespace boxilies {

// Part of a batch.
struct Shard {
  std::span<const Sample> samples;
  std::span<const int> symmetries;  // For each sample, one of symmetries_of() its game.
  float share = 1;                  // What each sample counts for in the batch's mean.
};

// Those of a Shard, for a game that has `count` of them. Every learner draws the same.
std::vector<int> draw_symmetries(std::size_t samples, int count, Random& random);

// Losses under autograd, summed over samples.
struct LossTensors {
  // Runs autograd back from their weighted sum times `share`, and returns the three as a list.
  at::Tensor backward(float value_weight, float share) const;

  at::Tensor policy;
  at::Tensor value;
  at::Tensor margin_error;
};

// An Architecture in LibTorch. A batch has parts, as that of a BatchEvaluator does, and a model
// takes only queries or only samples. Nothing here waits for a device.
class Model {
 public:
  explicit Model(float value_weight) : value_weight_(value_weight) {}
  virtual ~Model() = default;

  virtual void set_parts(int parts) = 0;
  virtual void encode(int part, const Game& game, std::span<const Query> queries) = 0;
  virtual void encode(int part, const Shard& shard) = 0;
  // It opens the upload and fills it. The calls below take it once it is sent.
  virtual void pack(Upload& upload, const ForEachTask& for_each) = 0;

  // All outputs in one list. Every call has the same parameters.
  virtual at::Tensor infer(const Tensors& parameters, const Upload& upload) = 0;
  virtual void decode(int part, const Game& game, const float* inferred,
                      std::span<Query> queries) = 0;

  // The reference.
  virtual LossTensors losses(const Tensors& parameters, const Upload& upload) = 0;
  // Sets the gradients of the mean loss, and returns the list of losses(). A model may know a way
  // with fewer kernels than autograd's.
  virtual at::Tensor differentiate(const Tensors& parameters, const Upload& upload, float share,
                                   Tensors& gradients);

  // So many samples pay for the sums of gradients, and stay in a CPU's caches. The argument is
  // false for a hand-written gradient.
  virtual Sharding sharding(bool in_tensors) const = 0;
  // The fast path for the CPU, which gives the gradients that autograd would. Every call has the
  // same parameters.
  virtual Losses hand_written_gradient(const Parameters& parameters, const Shard& shard,
                                       GradientSum sum) = 0;

 protected:
  float value_weight_;
};

// Its products are in `type`, and all between them in the type of the parameters.
std::unique_ptr<Model> make_model(const Game& game, const NetworkShape& shape, at::ScalarType type,
                                  float value_weight = kUsualValueWeight);

// From such a list on the CPU.
Losses losses_of(const at::Tensor& sums, double share);

}  // namespace boxilies
