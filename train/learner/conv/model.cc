#include "train/learner/model.h"

#include <ATen/ops/threshold_backward.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>

#include <array>
#include <map>

#include "train/learner/conv/joins.h"
#include "train/loss/conv/loss.h"

namespace boxilies::conv {
namespace {

class ConvModel final : public Model {
 public:
  ConvModel(const NetworkShape& shape, at::ScalarType type) : layers_(shape.layers), type_(type) {}

  void encode(const Game& game, std::span<const Query> queries) override {
    batch_.clear();
    for (const Query& query : queries) {
      batch_.add(query.game != nullptr ? *query.game : game, *query.state);
    }
  }

  void infer(const Tensors& parameters, std::span<Model* const> others) override {
    std::vector<int> firsts;
    for (Model* const other : others) {
      firsts.push_back(batch_.size());
      batch_.append(static_cast<ConvModel*>(other)->batch_);
    }
    const Outputs outputs =
        forward(parameters, TensorJoins(batch_, parameters.begin()->second.device()));
    inferred_ = {outputs.policy.cpu(), outputs.stones.cpu(), outputs.value.cpu()};
    for (auto first = firsts.begin(); Model* const other : others) {
      static_cast<ConvModel*>(other)->inferred_ = {
          inferred_.policy.slice(0, batch_.node_starts[*first]),
          inferred_.stones.slice(0, batch_.stone_starts[std::ptrdiff_t{2} * *first]),
          inferred_.value.slice(0, *first)};
      ++first;
    }
  }

  void decode(const Game& /*game*/, std::span<Query> queries) override {
    for (int i = 0; i < std::ssize(queries); ++i) {
      const auto [policy, stones, value] = rows_of(inferred_, i);
      queries[i].value = OutcomeProbabilities(batch_.positions[i], value).value();
      write_logits(batch_.positions[i], policy, stones, queries[i].moves, queries[i].logits.data());
    }
  }

  int shard_size() const override { return 64; }

  // The features are the same under every symmetry, so the shard's make no difference.
  LossTensors loss(const Tensors& parameters, const Shard& shard) override {
    encode_samples(shard.samples);
    const Outputs outputs =
        forward(parameters, TensorJoins(batch_, parameters.begin()->second.device()));
    const auto [value, margin_error] = value_loss(outputs.value, shard.samples);
    return {policy_loss(outputs, shard.samples), value, margin_error};
  }

  std::optional<Losses> hand_written_gradient(const Tensors& parameters, const Shard& shard,
                                              Tensors& gradients) override {
    encode_samples(shard.samples);
    const LoopJoins joins(batch_);
    const Outputs outputs = forward(parameters, joins);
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
    for (const char* const table : {kNodeEmbedding, kStoneEmbedding, kPositionEmbedding}) {
      gradients[table] = at::zeros_like(parameters.at(table));
    }
    backward(outputs.stones, slopes, joins, gradients);
    return losses;
  }

 private:
  struct Outputs {
    at::Tensor policy;
    at::Tensor stones;  // relu(e)
    at::Tensor value;
  };

  std::array<float*, 3> rows_of(const Outputs& outputs, std::ptrdiff_t position) const {
    return {outputs.policy.data_ptr<float>() +
                std::ptrdiff_t{batch_.node_starts[position]} * kPolicyOutputs,
            outputs.stones.data_ptr<float>() +
                std::ptrdiff_t{batch_.stone_starts[2 * position]} * kStoneWidth,
            outputs.value.data_ptr<float>() + position * kValueOutputs};
  }

  void encode_samples(std::span<const Sample> samples) {
    batch_.clear();
    for (const Sample& sample : samples) batch_.add(*sample.game, sample.state);
  }

  Outputs forward(const Tensors& parameters, const Joins& joins) {
    // For an input after ReLU.
    const auto layer = [&](const std::string& name, const at::Tensor& input) {
      const auto& [weight, typed] =
          passed_[name] = {parameters.at(name + ".weight").to(type_), input.to(type_)};
      return parameters.at(name + ".bias").to(type_).addmm(typed, weight).to(at::kFloat);
    };
    const at::Tensor e =
        joins.embed(parameters.at(kStoneEmbedding), batch_.stone_features, kStoneFeatures).relu();
    at::Tensor h = joins.embed(parameters.at(kNodeEmbedding), batch_.node_features, kNodeFeatures);
    at::Tensor g = layer("hands", joins.pool(e, Joins::Groups::kHands).view({batch_.size(), -1}))
                       .add_(joins.embed(parameters.at(kPositionEmbedding),
                                         batch_.position_features, kPositionFeatures));
    for (int block = 0; block < layers_; ++block) {
      const at::Tensor u = joins
                               .mix(layer(block_name(block, "mix"), h.relu()),
                                    layer(block_name(block, "broadcast"), g.relu()))
                               .relu_();
      h = layer(block_name(block, "out"), u).add_(h);
      g = layer(block_name(block, "pool"), joins.pool(u, Joins::Groups::kPositions)).add_(g);
    }
    return {layer("policy", h.relu()), e, layer("value", layer("value_hidden", g.relu()).relu_())};
  }

  void backward(const at::Tensor& stones, const Outputs& slopes, const LoopJoins& joins,
                Tensors& gradients) const {
    const auto through_relu = [](const at::Tensor& slope, const at::Tensor& rectified) {
      at::Tensor result = slope;
      return at::threshold_backward_out(result, slope, rectified.to(at::kFloat), 0);
    };
    // The gradient of a layer's input after ReLU, and the same before it.
    const auto product = [&](const std::string& name, const at::Tensor& slope) {
      const auto& [weight, input] = passed_.at(name);
      const at::Tensor typed = slope.to(type_);
      gradients[name + ".weight"] = input.t().mm(typed).to(at::kFloat);
      gradients[name + ".bias"] = slope.sum(0);
      return typed.mm(weight.t()).to(at::kFloat);
    };
    const auto layer = [&](const std::string& name, const at::Tensor& slope) {
      return through_relu(product(name, slope), passed_.at(name).second);
    };
    const at::Tensor h = layer("policy", slopes.policy);
    const at::Tensor g = layer("value_hidden", layer("value", slopes.value));
    for (int block = layers_ - 1; block >= 0; --block) {
      const at::Tensor u = product(block_name(block, "out"), h);
      joins.pool_backward(product(block_name(block, "pool"), g), Joins::Groups::kPositions, u);
      const auto [nodes, broadcast] =
          joins.mix_backward(through_relu(u, passed_.at(block_name(block, "out")).second));
      h.add_(layer(block_name(block, "mix"), nodes));
      g.add_(layer(block_name(block, "broadcast"), broadcast));
    }
    joins.pool_backward(product("hands", g), Joins::Groups::kHands, slopes.stones);
    LoopJoins::embed_backward(through_relu(slopes.stones, stones), batch_.stone_features,
                              gradients[kStoneEmbedding]);
    LoopJoins::embed_backward(h, batch_.node_features, gradients[kNodeEmbedding]);
    LoopJoins::embed_backward(g, batch_.position_features, gradients[kPositionEmbedding]);
  }

  // The moves of all the samples are in one list.
  at::Tensor policy_loss(const Outputs& outputs, std::span<const Sample> samples) const {
    std::vector<std::int64_t> owners;
    std::vector<std::int64_t> nodes;
    std::vector<std::int64_t> stones;
    std::vector<std::int64_t> terms;
    std::vector<std::int64_t> moves_of_terms;
    std::vector<float> shares;
    PolicyTarget target;
    for (std::int64_t i = 0; i < batch_.size(); ++i) {
      const Batch::Position& position = batch_.positions[i];
      const std::int64_t first = batch_.node_starts[i];
      target.read(*position.game, samples[i]);
      shares.insert(shares.end(), target.shares.begin(), target.shares.end());
      for (const Placement& move : target.moves) {
        const std::int64_t node = first + position.node_of_cell[move.move.cell];
        for_each_side_term(position, move, [&](int neighbour, int term) {
          terms.push_back(node * kPolicyOutputs + kOwnTerms + term);
          terms.push_back((first + neighbour) * kPolicyOutputs + kNeighbourTerms + term);
        });
        moves_of_terms.resize(terms.size(), std::ssize(owners));
        owners.push_back(i);
        nodes.push_back(node);
        stones.push_back(batch_.stone_starts[2 * i] + position.stone_of_slot[move.move.slot]);
      }
    }
    const auto list = [&](const auto& values) {
      return to_tensor(values, {std::ssize(values)}, outputs.policy.device());
    };
    const at::Tensor owner = list(owners);
    const at::Tensor logits = outputs.policy.narrow(1, 0, kStoneWidth)
                                  .index_select(0, list(nodes))
                                  .mul(outputs.stones.index_select(0, list(stones)))
                                  .sum(1)
                                  .index_add(0, list(moves_of_terms),
                                             outputs.policy.view(-1).index_select(0, list(terms)));
    const at::Tensor zeros = at::zeros({batch_.size()}, logits.options());
    const at::Tensor largest = zeros.scatter_reduce(0, owner, logits.detach(), "amax", false);
    const at::Tensor shifted = logits.sub(largest.index_select(0, owner));
    return zeros.index_add(0, owner, shifted.exp()).log().sum().sub(shifted.dot(list(shares)));
  }

  // As OutcomeProbabilities and Loss. The second is the error of the expected margin.
  std::pair<at::Tensor, at::Tensor> value_loss(const at::Tensor& outputs,
                                               std::span<const Sample> samples) const {
    const auto column = [&](const auto& entry) {
      std::vector<float> values(samples.size());
      for (std::size_t i = 0; i < samples.size(); ++i) {
        values[i] = static_cast<float>(entry(batch_.positions[i], samples[i]));
      }
      return to_tensor(values, {std::ssize(values)}, outputs.device());
    };
    const at::Tensor lead = column([](auto& position, auto&) { return position.lead; });
    const at::Tensor draw_width =
        column([](auto& position, auto&) { return position.lead % 2 == 0; });
    const at::Tensor weight =
        column([](auto& position, auto&) { return margin_weight(count(position.empty)); });
    const at::Tensor truth =
        column([](auto&, auto& sample) { return (1 + sample.target.outcome) / 2; });
    const at::Tensor target = column([](auto&, auto& sample) { return sample.target.margin; });
    const at::Tensor result = column([](auto&, auto& sample) { return sample.final_margin; });

    const at::Tensor margin = lead.add(outputs.select(1, 0), 2);
    const at::Tensor sharpness =
        outputs.select(1, 1).clamp(-kMostLogSharpness, kMostLogSharpness).exp();
    const at::Tensor score = margin.sub(draw_width)
                                 .mul(sharpness)
                                 .sigmoid()
                                 .add(margin.add(draw_width).mul(sharpness).sigmoid())
                                 .div(2);
    const at::Tensor likelihood =
        score.add(kLeastChance)
            .log()
            .mul(truth)
            .add(score.neg().add(1 + kLeastChance).log().mul(truth.neg().add(1)));
    return {margin.sub(target).div(2).square().mul(weight).sub(likelihood).sum(),
            margin.sub(result).abs().sum()};
  }

  int layers_;
  at::ScalarType type_;
  Batch batch_;
  Outputs inferred_;  // On the CPU, from its first position on.
  Loss loss_;
  // Of the last pass, in type_: each layer's weight, and its input after ReLU.
  std::map<std::string, std::pair<at::Tensor, at::Tensor>> passed_;
};

}  // namespace

std::unique_ptr<Model> model(const Game& /*game*/, const NetworkShape& shape, at::ScalarType type) {
  return std::make_unique<ConvModel>(shape, type);
}

}  // namespace boxilies::conv
