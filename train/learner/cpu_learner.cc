#include <ATen/Context.h>

#include <algorithm>
#include <limits>

#include "env/game/symmetry.h"
#include "train/learner/model.h"
#include "train/learner/optimiser.h"
#include "train/learner/torch_learner.h"

namespace boxilies {
namespace {

// The optimiser's averages for rare features fade into denormal numbers, which are slow.
class StepSettings : OnOneThread {
 public:
  StepSettings() { at::Context::setFlushDenormal(true); }
  ~StepSettings() { at::Context::setFlushDenormal(was_flushing_); }

 private:
  // Each thread has its own setting, which LibTorch has no call to read.
  static bool is_flushing() {
    const volatile float least = std::numeric_limits<float>::min();
    const volatile float denormal = least / 2;
    return denormal == 0;
  }

  bool was_flushing_ = is_flushing();
};

class CpuLearner final : public Learner {
 public:
  CpuLearner(const LearnerState& state, const LearnerOptions& options)
      : game_(state.weights.game),
        shape_(state.weights.shape),
        type_(precision_for(options.precision, shape_, has_quick_bfloat16()) == Precision::kBfloat16
                  ? at::kBFloat16
                  : at::kFloat),
        uses_autograd_(options.autograd),
        weight_decay_(options.weight_decay),
        symmetry_count_(static_cast<int>(symmetries_of(game_).size())),
        steps_(state.steps),
        parameters_(to_tensors(state.weights.arrays)),
        optimiser_(make_optimiser(layout_of(state.weights), state.optimiser)),
        models_(options.threads) {
    models_[0] = make_model(game_, shape_, type_);
    for (const auto& [name, parameter] : parameters_) largest_first_.push_back(name);
    std::ranges::stable_sort(largest_first_, std::greater(),
                             [&](const std::string& name) { return parameters_.at(name).numel(); });
  }

  int shard_size() const override { return models_[0]->shard_size(); }

  void start_batch(int size, int shards) override {
    share_ = 1 / static_cast<float>(size);
    gradients_.resize(shards);
  }

  Losses take_gradient(int index, std::span<const Sample> samples, Random& random,
                       int thread) override {
    const StepSettings settings;
    const std::vector<int> symmetries = draw_symmetries(samples.size(), symmetry_count_, random);
    const Shard shard = {samples, symmetries, share_};
    std::unique_ptr<Model>& model = models_[thread];
    if (!model) model = make_model(game_, shape_, type_);
    if (!uses_autograd_) {
      if (const auto losses = model->hand_written_gradient(parameters_, shard, gradients_[index])) {
        return *losses;
      }
    }
    // Autograd takes no tensor that was made without it.
    const c10::InferenceMode with_autograd(false);
    Upload upload(at::kCPU);
    model->set_parts(1);
    model->encode(0, shard);
    model->pack(upload, on_this_thread);
    upload.send();
    return losses_of(model->Model::differentiate(parameters_, upload, share_, gradients_[index]),
                     share_);
  }

  Arrays gradient() const override {
    const StepSettings settings;
    Tensors sums;
    for (const auto& [name, parameter] : parameters_) sums[name] = gradient_of(name);
    return to_arrays(sums);
  }

  void apply(float learning_rate, const ForEachTask& for_each) override {
    ++steps_;
    for_each(static_cast<int>(parameters_.size()), [&](int task, int /*thread*/) {
      const StepSettings settings;
      const std::string& name = largest_first_[task];
      const Soap& soap = optimiser_.at(name);
      soap.step(parameters_.at(name), gradient_of(name), learning_rate, weight_decay_, steps_);
      soap.renew_eigenbases(steps_);
    });
  }

  LearnerState state() const override {
    const StepSettings settings;
    return {
        {game_.spec(), shape_, to_arrays(parameters_)}, to_arrays(state_of(optimiser_)), steps_};
  }

 private:
  // Always summed in one order, as floats round.
  at::Tensor gradient_of(const std::string& name) const {
    if (gradients_.size() == 1) return gradients_[0].at(name);
    const at::Tensor sum = gradients_[0].at(name).add(gradients_[1].at(name));
    for (const Tensors& shard : std::span(gradients_).subspan(2)) sum.add_(shard.at(name));
    return sum;
  }

  Game game_;
  NetworkShape shape_;
  at::ScalarType type_;
  bool uses_autograd_;
  float weight_decay_;
  int symmetry_count_;
  std::int64_t steps_;
  Tensors parameters_;
  std::vector<std::string>
      largest_first_;  // So that no thread is left with a long task at the end.
  Optimiser optimiser_;
  std::vector<std::unique_ptr<Model>> models_;  // By thread.
  float share_ = 1;
  std::vector<Tensors> gradients_;  // By shard.
};

}  // namespace

std::unique_ptr<Learner> make_cpu_learner(const LearnerState& state,
                                          const LearnerOptions& options) {
  const StepSettings settings;
  return std::make_unique<CpuLearner>(state, options);
}

}  // namespace boxilies
