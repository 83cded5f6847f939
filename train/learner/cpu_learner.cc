#include <ATen/Context.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <limits>

#include "env/game/symmetry.h"
#include "train/learner/model.h"
#include "train/learner/optimiser.h"
#include "train/learner/torch_learner.h"
#include "train/loss/dense_ops.h"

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

// Floats round, so the shards' gradients are always summed in one order: those of each group, and
// then the groups. A few threads each take whole groups, whose sums stay in the CPU's caches.
constexpr int kMostGroups = 8;

class CpuLearner final : public Learner {
 public:
  CpuLearner(const LearnerState& state, const LearnerOptions& options)
      : game_(state.weights.game),
        shape_(state.weights.shape),
        type_(product_type(Device::kCpu, options.precision)),
        takes_groups_(!options.autograd && 2 * options.threads <= kMostGroups),
        uses_autograd_(options.autograd),
        weight_decay_(options.weight_decay),
        value_weight_(options.value_weight),
        symmetry_count_(static_cast<int>(symmetries_of(game_).size())),
        steps_(state.steps),
        values_(to_tensors(state.weights.arrays)),
        optimiser_(make_optimiser(layout_of(state.weights), state.optimiser)),
        models_(options.threads) {
    models_[0] = make_model(game_, shape_, type_, value_weight_);
    for (const auto& [name, values] : values_) {
      largest_first_.push_back(name);
      Parameter& parameter =
          parameters_[name] = {values.const_data_ptr<float>(), nullptr, size_,
                               static_cast<int>(values.size(0)), static_cast<int>(values.size(-1))};
      size_ += padded(static_cast<int>(values.numel()));
      if (!name.ends_with(".weight")) continue;
      transposed_[name] = values.t().clone(at::MemoryFormat::Contiguous);
      parameter.transposed = transposed_[name].const_data_ptr<float>();
    }
    std::ranges::stable_sort(largest_first_, std::greater(),
                             [&](const std::string& name) { return size_of(name); });
  }

  Sharding sharding() const override { return models_[0]->sharding(uses_autograd_); }

  void start_batch(int size, int shards) override {
    share_ = 1 / static_cast<float>(size);
    group_size_ = (shards - 1) / kMostGroups + 1;
    gradients_.resize((shards - 1) / shards_per_task() + 1);
  }
  int shards_per_task() const override { return takes_groups_ ? group_size_ : 1; }

  Losses take_gradient(int index, std::span<const Sample> samples, Random& random,
                       int thread) override {
    const StepSettings settings;
    const std::vector<int> symmetries = draw_symmetries(samples.size(), symmetry_count_, random);
    const Shard shard = {samples, symmetries, share_};
    std::unique_ptr<Model>& model = models_[thread];
    if (!model) model = make_model(game_, shape_, type_, value_weight_);
    at::Tensor& sum = gradients_[index / shards_per_task()];
    if (!sum.defined()) sum = at::zeros({size_}, at::kFloat);
    if (!uses_autograd_) {
      return model->hand_written_gradient(parameters_, shard,
                                          {sum.data_ptr<float>(), index % shards_per_task() > 0});
    }
    // Autograd takes no tensor that was made without it.
    const c10::InferenceMode with_autograd(false);
    Upload upload(at::kCPU);
    model->set_parts(1);
    model->encode(0, shard);
    model->pack(upload, on_this_thread);
    upload.send();
    Tensors gradients;
    const at::Tensor losses = model->Model::differentiate(values_, upload, share_, gradients);
    const c10::InferenceMode without_autograd;
    for (const auto& [name, gradient] : gradients) part_of(sum, name).copy_(gradient);
    return losses_of(losses, share_);
  }

  Arrays gradient() const override {
    const StepSettings settings;
    const at::Tensor sum = at::stack(gradients_).sum(0);
    Tensors parts;
    for (const std::string& name : largest_first_) parts[name] = part_of(sum, name);
    return to_arrays(parts);
  }

  void apply(float learning_rate, const ForEachTask& for_each) override {
    ++steps_;
    // No task of the sum is to take much longer than those of the optimiser.
    constexpr std::int64_t kSummandsPerTask = 1 << 17;
    const std::int64_t each =
        std::max<std::int64_t>(kSummandsPerTask / std::ssize(gradients_), 1024);
    for_each(static_cast<int>((size_ - 1) / each + 1), [&](int task, int /*thread*/) {
      sum(task * each, std::min(each, size_ - task * each));
    });
    for_each(static_cast<int>(largest_first_.size()), [&](int task, int /*thread*/) {
      const StepSettings settings;
      const std::string& name = largest_first_[task];
      const Soap& soap = optimiser_.at(name);
      soap.step(values_.at(name), part_of(gradients_[0], name), learning_rate, weight_decay_,
                steps_);
      if (const auto found = transposed_.find(name); found != transposed_.end()) {
        const Parameter& parameter = parameters_.at(name);
        simd_dense_ops().transpose(parameter.values, parameter.rows, parameter.columns,
                                   found->second.data_ptr<float>());
      }
      soap.renew_eigenbases(steps_);
    });
  }

  LearnerState state() const override {
    const StepSettings settings;
    return {{game_.spec(), shape_, to_arrays(values_)}, to_arrays(state_of(optimiser_)), steps_};
  }

 private:
  std::int64_t size_of(const std::string& name) const { return values_.at(name).numel(); }

  at::Tensor part_of(const at::Tensor& all, const std::string& name) const {
    const at::Tensor& values = values_.at(name);
    return all.as_strided(values.sizes(), values.strides(), parameters_.at(name).offset);
  }

  // A slice of all gradients, into the first.
  void sum(std::int64_t first, std::int64_t size) const {
    const StepSettings settings;
    const std::size_t in_group = group_size_ / shards_per_task();
    std::vector<float*> groups;
    std::vector<float*> parts;
    for (const at::Tensor& gradient : gradients_) {
      parts.push_back(gradient.data_ptr<float>() + first);
      if (parts.size() < in_group && &gradient != &gradients_.back()) continue;
      simd_dense_ops().sum_into_first(parts, size);
      groups.push_back(parts.front());
      parts.clear();
    }
    simd_dense_ops().sum_into_first(groups, size);
  }

  Game game_;
  NetworkShape shape_;
  at::ScalarType type_;
  bool takes_groups_;
  bool uses_autograd_;
  float weight_decay_;
  float value_weight_;
  int symmetry_count_;
  std::int64_t steps_;
  Tensors values_;
  Tensors transposed_;
  Parameters parameters_;  // They point into those two.
  std::int64_t size_ = 0;  // Of a gradient.
  std::vector<std::string>
      largest_first_;  // So that no thread is left with a long task at the end.
  Optimiser optimiser_;
  std::vector<std::unique_ptr<Model>> models_;  // By thread.
  float share_ = 1;
  int group_size_ = 1;
  std::vector<at::Tensor> gradients_;  // By task.
};

}  // namespace

std::unique_ptr<Learner> make_cpu_learner(const LearnerState& state,
                                          const LearnerOptions& options) {
  const StepSettings settings;
  return std::make_unique<CpuLearner>(state, options);
}

}  // namespace boxilies
