#include "train/learner/model.h"

#include <ATen/ops/cat.h>
#include <ATen/ops/threshold_backward.h>
#include <ATen/ops/zeros_like.h>

#include <array>
#include <map>

#include "train/learner/conv/joins.h"
#include "train/learner/conv/query_encoder.h"
#include "train/learner/conv/tensor_loss.h"

namespace boxilies::conv {
namespace {

using Rows = Joins::Rows;

class ConvModel final : public Model {
 public:
  ConvModel(const NetworkShape& shape, at::ScalarType type) : layers_(shape.layers), type_(type) {}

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
    const auto [policy, stones, value] =
        forward(parameters, joins_of(parameters, upload), with_moves().nodes);
    passed_.clear();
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
    return tensor_losses(forward(parameters, joins_of(parameters, upload), packed_.sizes.nodes),
                         packed_, upload);
  }

  // Autograd takes only the loss.
  at::Tensor differentiate(const Tensors& parameters, const Upload& upload, float share,
                           Tensors& gradients) override {
    const c10::InferenceMode with_autograd(false);
    const TensorJoins joins = joins_of(parameters, upload);
    const auto [policy, stones, value] = forward(parameters, joins, packed_.sizes.nodes);
    const Outputs leaves = {policy.detach().requires_grad_(), stones.detach().requires_grad_(),
                            value.detach().requires_grad_()};
    const at::Tensor sums = tensor_losses(leaves, packed_, upload).backward(share);
    backward(parameters, stones, {leaves.policy.grad(), leaves.stones.grad(), leaves.value.grad()},
             joins, gradients);
    return sums;
  }

  int shard_size() const override { return 64; }

  std::optional<Losses> hand_written_gradient(const Tensors& parameters, const Shard& shard,
                                              Tensors& gradients) override {
    batch_.clear();
    for (const Sample& sample : shard.samples) batch_.add(*sample.game, sample.state);
    const LoopJoins joins(batch_);
    const Outputs outputs = forward(parameters, joins, batch_.nodes());
    const Outputs slopes = {at::zeros_like(outputs.policy), at::zeros_like(outputs.stones),
                            at::zeros_like(outputs.value)};
    Losses losses;
    for (int i = 0; i < batch_.size(); ++i) {
      const auto [policy, stones, value] = rows_of(outputs, i);
      const auto [by_policy, by_stones, by_value] = rows_of(slopes, i);
      Losses own = Loss::differentiate_value(batch_.positions[i], shard.samples[i], value,
                                             shard.share, by_value);
      own.policy = loss_.differentiate_policy(batch_.positions[i], shard.samples[i], policy, stones,
                                              shard.share, by_policy, by_stones);
      losses.add(own, shard.share);
    }
    backward(parameters, outputs.stones, slopes, joins, gradients);
    return losses;
  }

 private:
  Segment& segment_of(int part, const Query& query) {
    return segments_[query.moves.empty() ? parts_ + part : part];
  }
  const Segment::Sizes& with_moves() const { return segments_[parts_].before; }
  TensorJoins joins_of(const Tensors& parameters, const Upload& upload) {
    const at::Tensor& table = parameters.at(kNodeEmbedding);
    constants_.grow_for(packed_, table);
    return {packed_, upload, constants_};
  }

  std::array<float*, 3> rows_of(const Outputs& outputs, std::ptrdiff_t position) const {
    return {outputs.policy.data_ptr<float>() +
                std::ptrdiff_t{batch_.node_starts[position]} * kPolicyOutputs,
            outputs.stones.data_ptr<float>() +
                std::ptrdiff_t{batch_.stone_starts[2 * position]} * kStoneWidth,
            outputs.value.data_ptr<float>() + position * kValueOutputs};
  }

  // The policy is that of the first `policy_nodes`.
  Outputs forward(const Tensors& parameters, const Joins& joins, std::int64_t policy_nodes) {
    // For an input after ReLU.
    const auto layer = [&](const std::string& name, const at::Tensor& input) {
      const auto& [weight, typed] =
          passed_[name] = {parameters.at(name + ".weight").to(type_), input.to(type_)};
      return parameters.at(name + ".bias").to(type_).addmm(typed, weight).to(input.scalar_type());
    };
    const at::Tensor e = joins.embed(parameters.at(kStoneEmbedding), Rows::kStones).relu();
    at::Tensor h = joins.embed(parameters.at(kNodeEmbedding), Rows::kNodes);
    at::Tensor g =
        layer("hands", joins.pool(e, Rows::kStones).view({-1, std::int64_t{4} * kStoneWidth}))
            .add_(joins.embed(parameters.at(kPositionEmbedding), Rows::kPositions));
    for (int block = 0; block < layers_; ++block) {
      const at::Tensor u = joins
                               .mix(layer(block_name(block, "mix"), h.relu()),
                                    layer(block_name(block, "broadcast"), g.relu()))
                               .relu_();
      h = layer(block_name(block, "out"), u).add_(h);
      g = layer(block_name(block, "pool"), joins.pool(u, Rows::kNodes)).add_(g);
    }
    return {layer("policy", h.narrow(0, 0, policy_nodes).relu()), e,
            layer("value", layer("value_hidden", g.relu()).relu_())};
  }

  void backward(const Tensors& parameters, const at::Tensor& stones, const Outputs& slopes,
                const Joins& joins, Tensors& gradients) const {
    const at::ScalarType between = stones.scalar_type();
    const auto through_relu = [&](const at::Tensor& slope, const at::Tensor& rectified) {
      at::Tensor result = slope;
      return at::threshold_backward_out(result, slope, rectified.to(between), 0);
    };
    // The gradient of a layer's input after ReLU, and the same before it.
    const auto product = [&](const std::string& name, const at::Tensor& slope) {
      const auto& [weight, input] = passed_.at(name);
      const at::Tensor typed = slope.to(type_);
      gradients[name + ".weight"] = input.t().mm(typed).to(between);
      gradients[name + ".bias"] = slope.sum(0);
      return typed.mm(weight.t()).to(between);
    };
    const auto layer = [&](const std::string& name, const at::Tensor& slope) {
      return through_relu(product(name, slope), passed_.at(name).second);
    };
    const auto embedding = [&](const char* name, const at::Tensor& slope, Rows rows) {
      gradients[name] = joins.embed_backward(slope, rows, parameters.at(name).size(0));
    };
    const at::Tensor h = layer("policy", slopes.policy);
    const at::Tensor g = layer("value_hidden", layer("value", slopes.value));
    for (int block = layers_ - 1; block >= 0; --block) {
      const at::Tensor u = product(block_name(block, "out"), h);
      joins.pool_backward(product(block_name(block, "pool"), g), Rows::kNodes, u);
      const auto [nodes, broadcast] =
          joins.mix_backward(through_relu(u, passed_.at(block_name(block, "out")).second));
      h.add_(layer(block_name(block, "mix"), nodes));
      g.add_(layer(block_name(block, "broadcast"), broadcast));
    }
    joins.pool_backward(product("hands", g), Rows::kStones, slopes.stones);
    embedding(kStoneEmbedding, through_relu(slopes.stones, stones), Rows::kStones);
    embedding(kNodeEmbedding, h, Rows::kNodes);
    embedding(kPositionEmbedding, g, Rows::kPositions);
  }

  int layers_;
  at::ScalarType type_;
  int parts_ = 0;
  std::vector<Segment> segments_;
  std::vector<QueryEncoder> encoders_;  // By part.
  Packed packed_;
  TensorJoins::Constants constants_;
  // For the hand-written gradient.
  Batch batch_;
  Loss loss_;
  // Of the last pass, in type_: each layer's weight, and its input after ReLU.
  std::map<std::string, std::pair<at::Tensor, at::Tensor>> passed_;
};

}  // namespace

std::unique_ptr<Model> model(const Game& /*game*/, const NetworkShape& shape, at::ScalarType type) {
  return std::make_unique<ConvModel>(shape, type);
}

}  // namespace boxilies::conv
