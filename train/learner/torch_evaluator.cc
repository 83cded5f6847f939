#include <ATen/ops/embedding_bag.h>
#include <ATen/ops/from_blob.h>
#include <c10/core/InferenceMode.h>

#include "agents/network/encoding.h"
#include "train/learner/model.h"
#include "train/learner/plugin.h"

namespace boxilies {
namespace {

class TorchEvaluator final : public Evaluator {
 public:
  TorchEvaluator(const Weights& weights, const Game& game, at::Device device)
      : game_(game), encoding_(Game(weights.game)), layers_(weights.shape.layers), device_(device) {
    for (const auto& [name, array] : weights.arrays) parameters_[name] = to_tensor(array, device);
  }

  void evaluate(std::span<Query> batch) override {
    if (batch.empty()) return;
    use_threads(1);
    const c10::InferenceMode inference;
    const at::Tensor outputs = forward_layers(parameters_, layers_, embed(batch)).cpu();
    const at::Tensor flips = outputs.narrow(1, 0, encoding_.flip_outputs()).softmax(1);
    std::vector<float> terms(encoding_.no_output() + 1);
    for (std::int64_t i = 0; i < std::ssize(batch); ++i) {
      Query& query = batch[i];
      query.value =
          encoding_.value_of(game_, *query.state, flips.data_ptr<float>() + i * flips.size(1));
      if (query.moves.empty()) continue;
      std::copy_n(outputs.data_ptr<float>() + i * outputs.size(1), outputs.size(1), terms.begin());
      const Encoding::SlotGroups groups = encoding_.slot_groups(game_, *query.state);
      for (std::size_t move = 0; move < query.moves.size(); ++move) {
        query.logits[move] =
            Encoding::logit_of(encoding_.terms_of(groups, query.moves[move]), terms.data());
      }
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
  int layers_;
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
