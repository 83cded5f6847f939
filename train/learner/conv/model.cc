#include "train/learner/model.h"

#include <ATen/ops/cat.h>

#include <array>
#include <optional>

#include "train/learner/conv/query_encoder.h"
#include "train/learner/conv/tensor_loss.h"
#include "train/learner/conv/tensor_ops.h"
#include "train/loss/conv/gradient.h"

namespace boxilies::conv {
namespace {

class ConvModel final : public Model {
 public:
  ConvModel(const NetworkShape& shape, at::ScalarType type, float value_weight)
      : Model(value_weight), shape_(shape), type_(type) {}

  // Each part has two segments. Those whose moves are wanted come first, so that only their policy
  // is computed and downloaded.
  void set_parts(int parts) override {
    if (std::exchange(parts_, parts) == parts) return;
    segments_.clear();
    encoders_.clear();
    segments_.resize(std::size_t{2} * parts);
    encoders_.resize(parts);
  }

  void encode(int part, const Game& game, std::span<const Query> queries) override {
    encoders_[part].encode(game, queries, segments_[part].batch, segments_[parts_ + part].batch);
  }

  // The features are the same under every symmetry, so the shard's make no difference.
  void encode(int part, const Shard& shard) override {
    auto& [batch, targets, before] = segments_[part];
    batch.clear();
    targets.clear();
    for (const Sample& sample : shard.samples) {
      batch.add(*sample.game, sample.state);
      targets.add(batch, sample);
    }
  }

  void pack(Upload& upload, const ForEachTask& for_each) override {
    packed_ = Packed(segments_, !segments_[0].targets.shares.empty(), upload, for_each);
  }

  at::Tensor infer(const Tensors& parameters, const Upload& upload) override {
    TensorOps ops = ops_of(parameters, upload, with_moves().nodes);
    const auto [policy, stones, value] = Passes(ops, shape_.layers).forward();
    return at::cat(
        {policy.view(-1), stones.narrow(0, 0, with_moves().stones).view(-1), value.view(-1)});
  }

  void decode(int part, const Game& /*game*/, const float* inferred,
              std::span<Query> queries) override {
    const float* const stones = inferred + std::ptrdiff_t{with_moves().nodes} * kPolicyOutputs;
    const float* const values = stones + std::ptrdiff_t{with_moves().stones} * kStoneWidth;
    std::array<std::ptrdiff_t, 2> next{};
    for (Query& query : queries) {
      const auto& [batch, targets, before] = segment_of(part, query);
      const std::ptrdiff_t i = next[static_cast<int>(query.moves.empty())]++;
      const Batch::Position& position = batch.positions[i];
      query.value =
          OutcomeProbabilities(position, values + (before.positions + i) * kValueOutputs).value();
      if (query.moves.empty()) continue;
      write_logits(position,
                   inferred + std::ptrdiff_t{before.nodes + batch.node_starts[i]} * kPolicyOutputs,
                   stones + std::ptrdiff_t{before.stones + batch.stone_starts[2 * i]} * kStoneWidth,
                   query.moves, query.logits.data());
    }
  }

  LossTensors losses(const Tensors& parameters, const Upload& upload) override {
    TensorOps ops = ops_of(parameters, upload, packed_.sizes.nodes);
    return tensor_losses(Passes(ops, shape_.layers).forward(), packed_, upload);
  }

  // Autograd takes only the loss.
  at::Tensor differentiate(const Tensors& parameters, const Upload& upload, float share,
                           Tensors& gradients) override {
    const c10::InferenceMode with_autograd(false);
    TensorOps ops = ops_of(parameters, upload, packed_.sizes.nodes);
    Passes passes(ops, shape_.layers);
    const auto [policy, stones, value] = passes.forward();
    const Outputs leaves = {policy.detach().requires_grad_(), stones.detach().requires_grad_(),
                            value.detach().requires_grad_()};
    const at::Tensor sums = tensor_losses(leaves, packed_, upload).backward(value_weight_, share);
    passes.backward(stones, {leaves.policy.grad(), leaves.stones.grad(), leaves.value.grad()});
    gradients = std::move(ops.gradients());
    return sums;
  }

  Sharding sharding(bool in_tensors) const override {
    // LibTorch's products need many rows.
    if (in_tensors || type_ != at::kFloat) return {std::max(64, shape_.width / 3)};
    // Each shard has a gradient of its own, which takes much memory for a wide network.
    return {std::max(14, shape_.width / 4), true};
  }

  Losses hand_written_gradient(const Parameters& parameters, const Shard& shard,
                               GradientSum sum) override {
    if (!gradient_) {
      gradient_.emplace(shape_.layers, value_weight_, parameters, dense_ops_in(type_));
    }
    return gradient_->take(shard.samples, shard.share, sum);
  }

 private:
  Segment& segment_of(int part, const Query& query) {
    return segments_[query.moves.empty() ? parts_ + part : part];
  }
  const Segment::Sizes& with_moves() const { return segments_[parts_].before; }
  TensorOps ops_of(const Tensors& parameters, const Upload& upload, std::int64_t policy_nodes) {
    constants_.grow_for(packed_, parameters.at(kNodeEmbedding));
    return {parameters, type_, packed_, upload, constants_, policy_nodes};
  }

  NetworkShape shape_;
  at::ScalarType type_;
  int parts_ = 0;
  std::vector<Segment> segments_;
  std::vector<QueryEncoder> encoders_;  // By part.
  Packed packed_;
  TensorOps::Constants constants_;
  std::optional<Gradient> gradient_;
};

}  // namespace

std::unique_ptr<Model> model(const Game& /*game*/, const NetworkShape& shape, at::ScalarType type,
                             float value_weight) {
  return std::make_unique<ConvModel>(shape, type, value_weight);
}

}  // namespace boxilies::conv
