// What train/learner.h promises, on this side of the plug-in's border.

#include <ATen/Context.h>

#include <array>

#include "env/base/thread_pool.h"
#include "env/game/symmetry.h"
#include "train/learner/model.h"
#include "train/learner/optimiser.h"

namespace boxilies {
namespace {

// The optimiser's averages for rare features fade into denormal numbers, which are slow.
class StepSettings : OnOneThread {
 public:
  StepSettings() { at::Context::setFlushDenormal(true); }
  ~StepSettings() { at::Context::setFlushDenormal(false); }
};

class TorchLearner final : public Learner {
 public:
  TorchLearner(const LearnerState& state, const LearnerOptions& options)
      : game_(state.weights.game),
        shape_(state.weights.shape),
        device_(torch_device(options.device)),
        type_(torch_type(options.precision, device_)),
        uses_autograd_(options.autograd || !device_.is_cpu()),
        symmetry_count_(static_cast<int>(symmetries_of(game_).size())),
        steps_(state.steps),
        parameters_(to_tensors(state.weights.arrays, device_)),
        optimiser_(layout_of(state.weights), state.optimiser, options.weight_decay, device_),
        pool_(device_.is_cpu() ? options.threads : 1) {}

  void make_batch(std::span<const Sample> samples, int shards, Random& random) override {
    symmetries_.resize(samples.size());
    std::ranges::generate(symmetries_, [&] { return random.below(symmetry_count_); });
    workers_.resize(shards);
    for (int i = 0; i < shards; ++i) {
      const std::size_t first = samples.size() * i / shards;
      const std::size_t size = samples.size() * (i + 1) / shards - first;
      workers_[i].shard = {samples.subspan(first, size),
                           std::span(symmetries_).subspan(first, size),
                           1 / static_cast<float>(samples.size())};
    }
  }

  Losses take_gradient(int index) override {
    const StepSettings settings;
    auto& [model, shard, gradients] = workers_[index];
    if (!model) model = make_model(game_, shape_, type_);
    if (!uses_autograd_) {
      if (const auto losses = model->hand_written_gradient(parameters_, shard, gradients)) {
        return *losses;
      }
    }
    const c10::InferenceMode with_autograd(false);
    Tensors leaves;
    for (const auto& [name, tensor] : parameters_) leaves[name] = tensor.clone().requires_grad_();
    const auto [policy, value, margin_error] = model->loss(leaves, shard);
    policy.add(value, kValueWeight).mul(shard.share).backward();
    for (const auto& [name, leaf] : leaves) {
      gradients[name] = leaf.grad().defined() ? leaf.grad() : leaf.detach().mul(0);
    }
    Losses part;
    part.add({policy.item<double>(), value.item<double>(), margin_error.item<double>()},
             shard.share);
    return part;
  }

  Arrays gradient() const override {
    const StepSettings settings;
    Tensors sums;
    for (const auto& [name, parameter] : parameters_) sums[name] = gradient_of(name);
    return to_arrays(sums);
  }

  void apply(float learning_rate) override {
    const OnOneThread until_all_are_done;
    ++steps_;
    pool_.run(static_cast<int>(parameters_.size()), [&](int task, int /*thread*/) {
      const StepSettings settings;
      const auto& [name, parameter] = *std::next(parameters_.begin(), task);
      optimiser_.step(name, parameter, gradient_of(name), learning_rate, steps_);
    });
  }

  LearnerState state() const override {
    const StepSettings settings;
    return {{game_.spec(), shape_, to_arrays(parameters_)}, optimiser_.state(), steps_};
  }

 private:
  struct Worker {
    std::unique_ptr<Model> model;
    Shard shard;
    Tensors gradients;
  };

  at::Tensor gradient_of(const std::string& name) const {
    at::Tensor sum = workers_[0].gradients.at(name);
    for (std::size_t i = 1; i < workers_.size(); ++i) sum = sum.add(workers_[i].gradients.at(name));
    return sum;
  }

  Game game_;
  NetworkShape shape_;
  at::Device device_;
  at::ScalarType type_;
  bool uses_autograd_;
  int symmetry_count_;
  std::int64_t steps_;
  Tensors parameters_;
  Optimiser optimiser_;
  ThreadPool pool_;
  std::vector<int> symmetries_;
  std::vector<Worker> workers_;
};

class TorchEvaluator final : public Evaluator {
 public:
  TorchEvaluator(const Weights& weights, Game game, Device device)
      : game_(std::move(game)),
        model_(make_model(Game(weights.game), weights.shape, at::kFloat)),
        parameters_(to_tensors(weights.arrays, torch_device(device))) {}

  void evaluate(std::span<Query> batch) override {
    const OnOneThread settings;
    if (!batch.empty()) model_->evaluate(parameters_, game_, batch);
  }

 private:
  Game game_;
  std::unique_ptr<Model> model_;
  Tensors parameters_;
};

}  // namespace

#define BOXILIES_DECLARE(name)                                                             \
  namespace name {                                                                         \
  std::unique_ptr<Model> model(const Game& game, NetworkShape shape, at::ScalarType type); \
  }
BOXILIES_ARCHITECTURES(BOXILIES_DECLARE)
#undef BOXILIES_DECLARE

std::unique_ptr<Model> make_model(const Game& game, NetworkShape shape, at::ScalarType type) {
#define BOXILIES_MODEL(name) name::model,
  return std::array{BOXILIES_ARCHITECTURES(BOXILIES_MODEL)}[shape.architecture](game, shape, type);
}

extern "C" [[gnu::visibility("default")]] const LearnerPlugin boxilies_learner_plugin = {
    [](const LearnerState& state, const LearnerOptions& options) -> std::unique_ptr<Learner> {
      const StepSettings settings;
      return std::make_unique<TorchLearner>(state, options);
    },
    [](const Weights& weights, const Game& game, Device device) -> std::unique_ptr<Evaluator> {
      check_can_play(weights, game);
      return std::make_unique<TorchEvaluator>(weights, game, device);
    },
    [](Device device) { torch_device(device); }};

}  // namespace boxilies
