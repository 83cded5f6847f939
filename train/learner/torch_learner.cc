#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <c10/core/InferenceMode.h>

#include "train/learner/mlp/loss.h"
#include "train/learner/mlp/model.h"
#include "train/learner/mlp/sparse_embedding.h"
#include "train/learner/optimiser.h"
#include "train/learner/plugin.h"

namespace boxilies {
namespace {

// LibTorch's settings for one step. They belong to the thread, which is the caller's.
class StepSettings {
 public:
  explicit StepSettings(int threads) : callers_threads_(at::get_num_threads()) {
    use_threads(threads);
    // The optimiser's averages for rare features fade into denormal numbers, which are slow.
    at::Context::setFlushDenormal(true);
  }
  ~StepSettings() {
    at::Context::setFlushDenormal(false);
    use_threads(callers_threads_);
  }
  StepSettings(const StepSettings&) = delete;
  StepSettings& operator=(const StepSettings&) = delete;

 private:
  int callers_threads_;
  c10::InferenceMode without_autograd_;
};

// The embedding stays on the CPU, where SparseEmbedding works.
Tensors to_parameters(const Arrays& arrays, at::Device device) {
  Tensors parameters;
  for (const auto& [name, array] : arrays) {
    parameters[name] = to_tensor(array, name == kEmbedding ? at::kCPU : device);
  }
  return parameters;
}

class TorchLearner final : public Learner {
 public:
  TorchLearner(const LearnerState& state, const LearnerOptions& options)
      : game_(state.weights.game),
        shape_(state.weights.shape),
        device_(torch_device(options.device)),
        threads_(options.threads),
        steps_(state.steps),
        loss_(Game(game_)),
        parameters_(to_parameters(state.weights.arrays, device_)),
        model_(shape_, torch_type(options.precision, device_)),
        optimiser_(parameters_, state.optimiser, options.weight_decay) {}

  Losses step(std::span<const Sample> batch, float learning_rate, Random& random) override {
    const StepSettings settings(threads_);
    embedding_.clear();
    symmetries_.clear();
    std::array<std::int32_t, kMaxActiveFeatures> features{};
    for (const Sample& sample : batch) {
      symmetries_.push_back(random.below(loss_.symmetries()));
      const int size = loss_.write_features(sample.state, symmetries_.back(), features.data());
      embedding_.add_position(std::span(features).first(size));
    }

    const at::Tensor& table = parameters_.at(kEmbedding);
    const at::Tensor outputs =
        model_.forward(parameters_, embedding_.forward(table).to(device_)).cpu();
    const Losses losses = replace_by_gradient(batch, outputs);
    Tensors gradients;
    const at::Tensor embedded_gradient = model_.backward(outputs.to(device_), gradients).cpu();
    gradients[kEmbedding] = embedding_.backward(embedded_gradient, table.size(0));
    optimiser_.step(parameters_, gradients, learning_rate, ++steps_);
    return losses;
  }

  LearnerState state() const override {
    const StepSettings settings(threads_);
    LearnerState state{{game_, shape_}, optimiser_.state(), steps_};
    for (const auto& [name, parameter] : parameters_) {
      state.weights.arrays[name] = to_array(parameter);
    }
    return state;
  }

 private:
  Losses replace_by_gradient(std::span<const Sample> batch, const at::Tensor& outputs) {
    float* row = outputs.data_ptr<float>();
    const float share = 1 / static_cast<float>(batch.size());
    Losses mean;
    for (std::size_t i = 0; i < batch.size(); ++i, row += loss_.encoding().output_count()) {
      mean.add(loss_.differentiate(batch[i], symmetries_[i], row, share, row), share);
    }
    return mean;
  }

  GameSpec game_;
  NetworkShape shape_;
  at::Device device_;
  int threads_;
  std::int64_t steps_;
  Loss loss_;
  Tensors parameters_;
  Model model_;
  Optimiser optimiser_;
  SparseEmbedding embedding_;
  std::vector<int> symmetries_;
};

}  // namespace

std::unique_ptr<Learner> new_torch_learner(const LearnerState& state,
                                           const LearnerOptions& options) {
  const StepSettings settings(options.threads);
  return std::make_unique<TorchLearner>(state, options);
}

}  // namespace boxilies
