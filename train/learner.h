#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "train/batch_evaluator.h"
#include "train/config/config.h"
#include "train/replay/shards.h"

// LibTorch takes a second to load and only training needs it. So all that uses it is a plug-in,
// built from learner/, which the functions here load when they are first called. They throw
// std::runtime_error if it can't be loaded, and InputError for a device that isn't there.
namespace boxilies {

// Means over samples.
struct Losses {
  double policy = 0;        // Cross-entropy with the search's policy.
  double value = 0;         // Cross-entropy with the game's final margin.
  double margin_error = 0;  // How far the expected margin was from it. NaN if there is none.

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

// A step takes the gradient of each shard of a batch, and applies their sum. The shards follow from
// the batch's size, so the result doesn't depend on the threads.
class Learner {
 public:
  virtual ~Learner() = default;

  virtual Sharding sharding() const = 0;
  virtual void start_batch(int size, int shards) = 0;
  // After that. One thread is to take so many adjacent shards, in their order.
  virtual int shards_per_task() const { return 1; }
  // Returns the shard's part of the batch's losses, unless end_steps() will. Each sample is seen
  // through a symmetry that `random` draws. Threads may take different shards at once.
  virtual Losses take_gradient(int shard, std::span<const Sample> samples, Random& random,
                               int thread) = 0;
  // The sum over the shards, for comparing learners. Empty for one that doesn't show it.
  virtual Arrays gradient() const { return {}; }
  virtual void apply(float learning_rate, const ForEachTask& for_each) = 0;
  // That apply() took. A user's optimizer may have been given one of its own.
  virtual float last_rate(float scheduled) const { return scheduled; }
  virtual LearnerState state() const = 0;
  // state() after some steps. A learner on a device waits for it only here, and adds the losses of
  // those steps to `sum`.
  virtual LearnerState end_steps(Losses& /*sum*/) { return state(); }
  // After that: the named terms of a user's own loss, each summed over those steps.
  virtual std::map<std::string, double> take_terms() { return {}; }
  // For the weights of the last end_steps(), if it has them on a device. Else null.
  virtual std::unique_ptr<BatchEvaluator> batch_evaluator(const Game& /*game*/) const {
    return nullptr;
  }

  // All of it.
  Losses step(const Replay& replay, std::span<const DrawnShard> shards, float learning_rate,
              const ForEachTask& for_each = on_this_thread);
};

struct LearnerOptions {
  Device device = Device::kCpu;
  Precision precision = Precision::kFloat32;
  int threads = 1;  // That may take gradients.
  float weight_decay = 0;
  bool autograd = false;  // On the CPU, even where there is a hand-written gradient.
  Games games;            // A user's model sees them in their frame.
  float value_weight = kUsualValueWeight;
};

std::unique_ptr<Learner> make_learner(const LearnerState& state, const LearnerOptions& options);

// A network in LibTorch's own operators: in float on the CPU, and in half precision on a GPU.
std::unique_ptr<BatchEvaluator> libtorch_evaluator(const Weights& weights, const Game& game,
                                                   Device device = Device::kCpu);

// Throws as the two makers would for this device. Loads LibTorch only if that is the way to know.
void check_learner(Device device);

// What the plug-in exports, under the name `boxilies_learner_plugin`.
struct LearnerPlugin {
  decltype(&make_learner) learner;
  decltype(&libtorch_evaluator) evaluator;
  decltype(&check_learner) check;
};

}  // namespace boxilies
