#include <ATen/ops/embedding_bag.h>
#include <ATen/ops/from_blob.h>
#include <c10/core/InferenceMode.h>

#include "agents/network/mlp/encoding.h"
#include "train/learner/mlp/model.h"
#include "train/learner/plugin.h"

namespace boxilies {
namespace {

class TorchEvaluator final : public Evaluator {
 public:
  TorchEvaluator(const Weights& weights, const Game& game, at::Device device)
      : game_(game),
        encoding_(Game(weights.game)),
        model_(weights.shape, at::kFloat),
        device_(device) {
    for (const auto& [name, array] : weights.arrays) parameters_[name] = to_tensor(array, device);
  }

  void evaluate(std::span<Query> batch) override {
    if (batch.empty()) return;
    use_threads(1);
    const c10::InferenceMode inference;
    const at::Tensor outputs = model_.forward(parameters_, embed(batch)).cpu();
    std::vector<float> row(padded(encoding_.no_output() + 1));
    for (std::int64_t i = 0; i < std::ssize(batch); ++i) {
      std::copy_n(outputs.data_ptr<float>() + i * outputs.size(1), outputs.size(1), row.begin());
      encoding_.answer(game_, row.data(), ops_, batch[i]);
    }
  }

 private:
  at::Tensor embed(std::span<const Query> batch) {
    features_.resize(batch.size() * kMaxActiveFeatures);
    starts_.clear();
    int size = 0;
    for (const Query& query : batch) {
      starts_.push_back(size);
      size += encoding_.write_features(game_, *query.state, &features_[size]);
    }
    return std::get<0>(at::embedding_bag(
        parameters_.at(kEmbedding), at::from_blob(features_.data(), {size}, at::kInt).to(device_),
        at::from_blob(starts_.data(), {std::ssize(starts_)}, at::kInt).to(device_)));
  }

  Game game_;
  Encoding encoding_;
  LogitOps ops_ = simd_logit_ops();
  Model model_;
  at::Device device_;
  Tensors parameters_;
  std::vector<std::int32_t> features_;
  std::vector<std::int32_t> starts_;
};

}  // namespace

std::unique_ptr<Evaluator> new_torch_evaluator(const Weights& weights, const Game& game,
                                               Device device) {
  check_can_play(weights.game, game);
  return std::make_unique<TorchEvaluator>(weights, game, torch_device(device));
}

}  // namespace boxilies
