#include <ATen/Context.h>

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
        parameters_{to_tensors(state.weights.arrays)},
        optimiser_(make_optimiser(layout_of(state.weights), state.optimiser)),
        models_(options.threads) {
    models_[0] = make_model(game_, shape_, type_);
    for (const auto& [name, parameter] : parameters_.values) {
      largest_first_.push_back(name);
      if (models_[0]->wants_transposes() && name.ends_with(".weight")) {
        parameters_.transposed[name] = parameter.t().clone(at::MemoryFormat::Contiguous);
      }
    }
    std::ranges::stable_sort(largest_first_, std::greater(),
                             [&](const std::string& name) { return size_of(name); });
  }

  Sharding sharding() const override { return models_[0]->sharding(uses_autograd_); }

  void start_batch(int size, int shards) override {
    share_ = 1 / static_cast<float>(size);
    if (std::ssize(gradients_) == shards) return;
    gradients_.resize(shards);
    // No task of the sum is to take much longer than those of the optimiser.
    constexpr std::int64_t kSummandsPerTask = 1 << 17;
    const std::int64_t most = std::max<std::int64_t>(kSummandsPerTask / shards, 1024);
    slices_.clear();
    for (const std::string& name : largest_first_) {
      for (std::int64_t first = 0; shards > 1 && first < size_of(name); first += most) {
        slices_.push_back({&name, first, std::min(most, size_of(name) - first)});
      }
    }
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
    return losses_of(
        model->Model::differentiate(parameters_.values, upload, share_, gradients_[index]), share_);
  }

  Arrays gradient() const override {
    const StepSettings settings;
    Tensors sums;
    for (const Tensors& shard : gradients_) {
      for (const auto& [name, part] : shard) {
        sums[name] = sums.contains(name) ? sums[name].add(part) : part;
      }
    }
    return to_arrays(sums);
  }

  void apply(float learning_rate, const ForEachTask& for_each) override {
    ++steps_;
    for_each(static_cast<int>(slices_.size()),
             [&](int task, int /*thread*/) { sum(slices_[task]); });
    for_each(static_cast<int>(largest_first_.size()), [&](int task, int /*thread*/) {
      const StepSettings settings;
      const std::string& name = largest_first_[task];
      const Soap& soap = optimiser_.at(name);
      const at::Tensor& parameter = parameters_.values.at(name);
      soap.step(parameter, gradients_[0].at(name), learning_rate, weight_decay_, steps_);
      if (parameters_.transposed.contains(name)) {
        parameters_.transposed.at(name).copy_(parameter.t());
      }
      soap.renew_eigenbases(steps_);
    });
  }

  LearnerState state() const override {
    const StepSettings settings;
    return {{game_.spec(), shape_, to_arrays(parameters_.values)},
            to_arrays(state_of(optimiser_)),
            steps_};
  }

 private:
  struct Slice {
    const std::string* name;
    std::int64_t first;
    std::int64_t size;
  };

  std::int64_t size_of(const std::string& name) const {
    return parameters_.values.at(name).numel();
  }

  // Into the first shard's gradient, and always in one order, as floats round.
  void sum(const Slice& slice) const {
    const StepSettings settings;
    std::vector<float*> parts;
    parts.reserve(gradients_.size());
    for (const Tensors& shard : gradients_) {
      parts.push_back(shard.at(*slice.name).data_ptr<float>() + slice.first);
    }
    simd_dense_ops().sum_into_first(parts, slice.size);
  }

  Game game_;
  NetworkShape shape_;
  at::ScalarType type_;
  bool uses_autograd_;
  float weight_decay_;
  int symmetry_count_;
  std::int64_t steps_;
  CpuParameters parameters_;
  std::vector<std::string>
      largest_first_;  // So that no thread is left with a long task at the end.
  Optimiser optimiser_;
  std::vector<std::unique_ptr<Model>> models_;  // By thread.
  float share_ = 1;
  std::vector<Tensors> gradients_;  // By shard.
  std::vector<Slice> slices_;
};

}  // namespace

std::unique_ptr<Learner> make_cpu_learner(const LearnerState& state,
                                          const LearnerOptions& options) {
  const StepSettings settings;
  return std::make_unique<CpuLearner>(state, options);
}

}  // namespace boxilies
