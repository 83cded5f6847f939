#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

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

// Calls task(0, thread) to task(tasks - 1, thread) on any threads, and returns when all have.
using ForEachTask =
    std::function<void(int tasks, const std::function<void(int task, int thread)>& task)>;
void on_this_thread(int tasks, const std::function<void(int task, int thread)>& task);

// Draws so many samples. Threads call it at once.
using SampleSource = std::function<std::vector<Sample>(int count, Random& random)>;

// A step takes the gradient of each shard of a batch, and applies their sum. The shards follow from
// the batch's size, so the result doesn't depend on the threads.
class Learner {
 public:
  virtual ~Learner() = default;

  // The most samples in a shard.
  virtual int shard_size() const = 0;
  virtual void start_batch(int size, int shards) = 0;
  // Returns the shard's part of the batch's losses. Each sample is seen through a symmetry that
  // `random` draws. Threads may take different shards at once.
  virtual Losses take_gradient(int shard, std::span<const Sample> samples, Random& random,
                               int thread) = 0;
  // The sum over the shards, for comparing learners. Empty for one that doesn't show it.
  virtual Arrays gradient() const { return {}; }
  virtual void apply(float learning_rate, const ForEachTask& for_each) = 0;
  // That apply() took. A user's optimizer may have been given one of its own.
  virtual float last_rate(float scheduled) const { return scheduled; }
  virtual LearnerState state() const = 0;

  // All of it. Each shard draws its own samples.
  Losses step(const SampleSource& draw, int batch_size, float learning_rate, std::uint64_t seed,
              const ForEachTask& for_each = on_this_thread);
};

struct LearnerOptions {
  Device device = Device::kCpu;
  Precision precision = Precision::kFloat32;
  int threads = 1;  // That may take gradients.
  float weight_decay = 0;
  bool autograd = false;  // Even where there is a hand-written gradient.
};

std::unique_ptr<Learner> make_learner(const LearnerState& state, const LearnerOptions& options);

// While a GPU works on one batch, the next is being sent.
inline constexpr int kBatchesInFlight = 2;

struct NetworkOptions {
  Device device = Device::kCpu;
  // While so many run, the threads' questions are joined into the next. A result's last digits then
  // depend on the rest of its batch. Absent: kBatchesInFlight, and on the CPU one for each thread.
  std::optional<int> batches_in_flight;
};

// A network in LibTorch's own operators, with its weights on the device once for all threads.
struct SharedNetwork {
  EvaluatorFactory evaluators;
  std::function<double()> mean_batch;  // The positions in each that has run.
};

SharedNetwork libtorch_network(const Weights& weights, const Game& game,
                               const NetworkOptions& options = {});

// Throws as the two makers would for this device. Loads LibTorch only if that is the way to know.
void check_learner(Device device);

// What the plug-in exports, under the name `boxilies_learner_plugin`.
struct LearnerPlugin {
  decltype(&make_learner) learner;
  decltype(&libtorch_network) network;
  decltype(&check_learner) check;
};

}  // namespace boxilies
