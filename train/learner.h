#pragma once

#include <memory>
#include <span>

#include "agents/evaluator.h"
#include "train/config/config.h"
#include "train/replay/samples.h"

// LibTorch takes a second to load and only training needs it. So all that uses it is a plug-in,
// built from learner/, which the functions here load when they are first called. They throw
// std::runtime_error if it can't be loaded, and InputError for a device that isn't there.
namespace boxilies {

// What the value's loss counts for beside the policy's.
inline constexpr float kValueWeight = 0.5F;

// Means over samples.
struct Losses {
  double policy = 0;        // Cross-entropy with the search's policy.
  double value = 0;         // Cross-entropy with the game's final margin.
  double margin_error = 0;  // How far the expected margin was from it.

  void add(const Losses& other, double share) {
    policy += share * other.policy;
    value += share * other.value;
    margin_error += share * other.margin_error;
  }
};

// All that a learner needs to go on exactly where another stopped.
struct LearnerState {
  Weights weights;
  Arrays optimiser;  // Empty before the first step.
  std::int64_t steps = 0;

  bool operator==(const LearnerState&) const = default;
};

// A step makes a batch, takes the gradient of each of its shards, and applies their sum.
class Learner {
 public:
  virtual ~Learner() = default;

  // Each sample is seen through a symmetry that `random` draws. They must outlive the step.
  virtual void make_batch(std::span<const Sample> samples, int shards, Random& random) = 0;
  // Returns the shard's part of the batch's losses. Threads may take different shards at once.
  virtual Losses take_gradient(int shard) = 0;
  // The sum over the shards.
  virtual Arrays gradient() const = 0;
  virtual void apply(float learning_rate) = 0;
  virtual LearnerState state() const = 0;

  // All three, with one shard.
  Losses step(std::span<const Sample> samples, float learning_rate, Random& random) {
    make_batch(samples, 1, random);
    const Losses losses = take_gradient(0);
    apply(learning_rate);
    return losses;
  }
};

struct LearnerOptions {
  Device device = Device::kCpu;
  Precision precision = Precision::kFloat32;
  int threads = 1;  // They make no difference to the result.
  float weight_decay = 0;
  bool autograd = false;  // Even where there is a hand-written gradient.
};

std::unique_ptr<Learner> make_learner(const LearnerState& state, const LearnerOptions& options);

// The network in LibTorch's own operators, on one thread.
std::unique_ptr<Evaluator> make_libtorch_evaluator(const Weights& weights, const Game& game,
                                                   Device device);

// Throws as the two makers would for this device. Loads LibTorch only if that is the way to know.
void check_learner(Device device);

// What the plug-in exports, under the name `boxilies_learner_plugin`.
struct LearnerPlugin {
  decltype(&make_learner) learner;
  decltype(&make_libtorch_evaluator) evaluator;
  decltype(&check_learner) check;
};

}  // namespace boxilies
