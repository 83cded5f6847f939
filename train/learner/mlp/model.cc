#include "train/learner/model.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/threshold_backward.h>

#include "agents/network/mlp/network.h"
#include "train/learner/mlp/sparse_embedding.h"
#include "train/loss/mlp/loss.h"

namespace boxilies::mlp {
namespace {

class MlpModel final : public Model {
 public:
  MlpModel(const Game& game, const NetworkShape& shape, at::ScalarType type)
      : game_(game), names_(linear_names(shape)), type_(type), loss_(game) {}

  void encode(const Game& game, std::span<const Query> queries) override {
    features_.clear();
    for (const Query& query : queries) {
      const int size = encoding().write_features(game, *query.state, active_.data());
      features_.add_position(std::span(active_).first(size));
    }
  }

  void infer(const Tensors& parameters, std::span<Model* const> others) override {
    std::int64_t first = features_.positions();
    for (Model* const other : others) features_.append(static_cast<MlpModel*>(other)->features_);
    inferred_ = forward(parameters, padded(encoding().no_output() + 1)).cpu();
    for (Model* const other : others) {
      auto& part = *static_cast<MlpModel*>(other);
      part.inferred_ = inferred_.slice(0, std::exchange(first, first + part.features_.positions()));
    }
  }

  void decode(const Game& game, std::span<Query> queries) override {
    const float* row = inferred_.data_ptr<float>();
    for (Query& query : queries) {
      encoding().answer(game, std::exchange(row, row + inferred_.size(1)), ops_, query);
    }
  }

  int shard_size() const override { return 256; }

  LossTensors loss(const Tensors& parameters, const Shard& shard) override {
    list_features(shard);
    const at::Tensor outputs = forward(parameters, encoding().no_output() + 1);
    const auto [value, margin_error] = value_loss(outputs, shard);
    return {policy_loss(outputs, shard), value, margin_error};
  }

  std::optional<Losses> hand_written_gradient(const Tensors& parameters, const Shard& shard,
                                              Tensors& gradients) override {
    list_features(shard);
    const at::Tensor& table = parameters.at(kEmbedding);
    const at::Tensor outputs = trunk(parameters, features_.forward(table));
    Losses losses;
    float* row = outputs.data_ptr<float>();
    for (std::size_t i = 0; i < shard.samples.size(); ++i, row += outputs.size(1)) {
      losses.add(loss_.differentiate(shard.samples[i], shard.symmetries[i], row, shard.share, row),
                 shard.share);
    }
    // Each output has been replaced by its gradient.
    at::Tensor above = outputs.to(type_);
    for (std::size_t i = names_.size(); i-- > 0;) {
      const auto& [weight, input] = layers_[i];
      gradients[names_[i] + ".weight"] = input.t().mm(above).to(at::kFloat);
      gradients[names_[i] + ".bias"] = above.sum(0).to(at::kFloat);
      at::Tensor below = above.mm(weight.t());
      at::threshold_backward_out(below, below, input, 0);
      above = names_[i] == kHead ? below : above.add_(below);
    }
    gradients[kEmbedding] = features_.backward(above.to(at::kFloat), table.size(0));
    return losses;
  }

 private:
  const Encoding& encoding() const { return loss_.encoding(); }

  void list_features(const Shard& shard) {
    features_.clear();
    for (std::size_t i = 0; i < shard.samples.size(); ++i) {
      const int size =
          loss_.write_features(shard.samples[i].state, shard.symmetries[i], active_.data());
      features_.add_position(std::span(active_).first(size));
    }
  }

  // The outputs for the listed features, with zeros up to `columns`.
  at::Tensor forward(const Tensors& parameters, int columns) {
    const at::Tensor outputs =
        trunk(parameters, features_.embedding_bag(parameters.at(kEmbedding)));
    return at::constant_pad_nd(outputs, {0, columns - outputs.size(1)});
  }

  // From [batch, width], which it overwrites, to [batch, outputs].
  at::Tensor trunk(const Tensors& parameters, const at::Tensor& embedded) {
    layers_.clear();
    at::Tensor hidden = embedded.to(type_);
    for (const std::string& name : names_) {
      const auto& [weight, input] =
          layers_.emplace_back(parameters.at(name + ".weight").to(type_), hidden.relu());
      const at::Tensor bias = parameters.at(name + ".bias").to(type_);
      hidden = name == kHead ? bias.addmm(input, weight) : hidden.add_(bias).addmm_(input, weight);
    }
    return hidden.to(at::kFloat);
  }

  at::Tensor policy_loss(const at::Tensor& outputs, const Shard& shard) const {
    constexpr std::int64_t kTerms = std::tuple_size_v<Encoding::Terms>;
    const std::int64_t size = std::ssize(shard.samples);
    std::vector<std::vector<Placement>> moves(size);
    std::int64_t most = 0;
    for (int i = 0; i < size; ++i) {
      append_distinct_placements(game_, shard.samples[i].state, moves[i]);
      most = std::max(most, std::ssize(moves[i]));
    }
    std::vector<std::int64_t> terms(size * most * kTerms);
    std::vector<float> mask(size * most, -1e30F);
    std::vector<float> weights(size * most);
    for (int i = 0; i < size; ++i) {
      const Sample& sample = shard.samples[i];
      const Encoding::SlotGroups groups = encoding().slot_groups(game_, sample.state);
      for (std::int64_t at = i * most; const Placement& move : moves[i]) {
        std::ranges::transform(
            encoding().terms_of(groups, move), &terms[at * kTerms],
            [&](int term) { return loss_.output_images(shard.symmetries[i])[term]; });
        const auto listed = std::ranges::find(sample.actions, game_.action_of(move.move));
        if (listed != sample.actions.end()) {
          weights[at] = sample.weights[listed - sample.actions.begin()];
        }
        mask[at++] = 0;
      }
    }
    const at::Device device = outputs.device();
    const at::Tensor logits = outputs.gather(1, to_tensor(terms, {size, most * kTerms}, device))
                                  .view({size, most, kTerms})
                                  .sum(2);
    const at::Tensor target = to_tensor(weights, {size, most}, device);
    return logits.add(to_tensor(mask, {size, most}, device))
        .log_softmax(1)
        .mul(target.div(target.sum(1, true)))
        .sum()
        .neg();
  }

  // The cross-entropy, and the error of the expected margin.
  std::pair<at::Tensor, at::Tensor> value_loss(const at::Tensor& outputs,
                                               const Shard& shard) const {
    const int most = encoding().most_captures_to_come();
    std::vector<std::int64_t> to_come;
    for (const Sample& sample : shard.samples) {
      to_come.push_back((sample.final_margin - margin_without_captures(game_, sample.state)) / 2);
    }
    const at::Tensor truth = to_tensor(to_come, {std::ssize(to_come), 1}, outputs.device());
    const at::Tensor logits = outputs.narrow(1, 0, encoding().value_outputs()).log_softmax(1);
    const at::Tensor expected =
        logits.exp().mul(at::arange(-most, most + 1, outputs.options())).sum(1, true);
    return {logits.gather(1, truth.clamp(-most, most).add(most)).sum().neg(),
            expected.sub(truth).abs().sum().mul(2)};
  }

  Game game_;
  std::vector<std::string> names_;
  at::ScalarType type_;
  Loss loss_;
  LogitOps ops_ = simd_logit_ops();
  SparseEmbedding features_;
  at::Tensor inferred_;  // On the CPU, from its first position on.
  std::array<std::int32_t, kMaxActiveFeatures> active_{};
  // Of the last pass, in type_: each layer's weight, and its input after ReLU.
  std::vector<std::pair<at::Tensor, at::Tensor>> layers_;
};

}  // namespace

std::unique_ptr<Model> model(const Game& game, const NetworkShape& shape, at::ScalarType type) {
  return std::make_unique<MlpModel>(game, shape, type);
}

}  // namespace boxilies::mlp
