#include "train/learner/model.h"

#include <ATen/ops/arange.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/embedding_bag.h>

#include <algorithm>
#include <optional>

#include "agents/network/mlp/network.h"
#include "train/learner/mlp/packed.h"
#include "train/loss/mlp/gradient.h"

namespace boxilies::mlp {
namespace {

class MlpModel final : public Model {
 public:
  MlpModel(const Game& game, const NetworkShape& shape, at::ScalarType type, float value_weight)
      : Model(value_weight),
        game_(game),
        shape_(shape),
        type_(type),
        loss_(game, shape, value_weight),
        views_(encoding(), shape.width) {}

  void set_parts(int parts) override { parts_.resize(parts); }

  void encode(int part, const Game& game, std::span<const Query> queries) override {
    parts_[part].clear();
    for (const Query& query : queries) parts_[part].add(encoding(), game, *query.state);
  }

  void encode(int part, const Shard& shard) override {
    parts_[part].clear();
    for (std::size_t i = 0; i < shard.samples.size(); ++i) {
      parts_[part].add(loss_, game_, shard.samples[i], shard.symmetries[i]);
    }
  }

  void pack(Upload& upload, const ForEachTask& for_each) override {
    packed_ = Packed(parts_, views_, upload, for_each);
  }

  at::Tensor infer(const Tensors& parameters, const Upload& upload) override {
    if (inferring_.empty()) inferring_ = unshared(parameters, upload);
    return forward(inferring_, upload, row_size());
  }

  void decode(int part, const Game& game, const float* inferred,
              std::span<Query> queries) override {
    const float* row = inferred + parts_[part].first_position * row_size();
    for (Query& query : queries) {
      encoding().answer(game, std::exchange(row, row + row_size()), ops_, query);
    }
  }

  LossTensors losses(const Tensors& parameters, const Upload& upload) override {
    const at::Tensor outputs =
        forward(unshared(parameters, upload), upload, encoding().no_output() + 1);
    const auto [value, margin_error] = value_loss(outputs, upload);
    return {policy_loss(outputs, upload), value, margin_error};
  }

  // By hand, each view of a sample is a row.
  Sharding sharding(bool in_tensors) const override {
    return {in_tensors ? 256 : std::max(64, 256 / views_.count)};
  }

  Losses hand_written_gradient(const Parameters& parameters, const Shard& shard,
                               GradientSum sum) override {
    if (!gradient_) {
      gradient_.emplace(game_, shape_, value_weight_, parameters, dense_ops_in(type_));
    }
    return gradient_->take(shard.samples, shard.symmetries, shard.share, sum);
  }

 private:
  const Encoding& encoding() const { return loss_.encoding(); }

  int row_size() const { return padded(encoding().no_output() + 1); }

  // The outputs, with zeros up to `columns`.
  at::Tensor forward(const Tensors& parameters, const Upload& upload, int columns) {
    const at::Tensor outputs =
        trunk(parameters,
              std::get<0>(at::embedding_bag(parameters.at(kEmbedding), upload[packed_.features],
                                            upload[packed_.starts])));
    return at::constant_pad_nd(outputs, {0, columns - outputs.size(1)});
  }

  // As unshared_arrays().
  Tensors unshared(const Tensors& shared, const Upload& upload) const {
    if (views_.count == 1) return shared;
    const auto in_views = [&](const std::string& name, int axis,
                              Upload::List<std::int32_t> images) {
      return shared.at(name).index_select(axis, upload[images]).unflatten(axis, {views_.count, -1});
    };
    Tensors all = {
        {kEmbedding, in_views(kEmbedding, 0, packed_.feature_images).transpose(0, 1).flatten(1)}};
    for (const std::string& name : linear_names(shape_)) {
      const auto images = name == kHead ? packed_.output_images : packed_.unit_images;
      all[name + ".weight"] = in_views(name + ".weight", 1, images).transpose(0, 1).flatten(0, 1);
      all[name + ".bias"] = in_views(name + ".bias", 0, images).sum(0);
    }
    return all;
  }

  // From [batch, width], which it overwrites, to [batch, outputs].
  at::Tensor trunk(const Tensors& parameters, const at::Tensor& embedded) {
    at::Tensor hidden = embedded.to(type_);
    for (const std::string& name : linear_names(shape_)) {
      const at::Tensor weight = parameters.at(name + ".weight").to(type_);
      at::Tensor input = hidden.relu();
      if (name == kHead && shape_.symmetric) input = input.square();
      const at::Tensor bias = parameters.at(name + ".bias").to(type_);
      hidden = name == kHead ? bias.addmm(input, weight) : hidden.add_(bias).addmm_(input, weight);
    }
    return hidden.to(at::kFloat);
  }

  at::Tensor policy_loss(const at::Tensor& outputs, const Upload& upload) const {
    const std::int64_t size = outputs.size(0);
    const at::Tensor logits =
        outputs.gather(1, upload[packed_.terms].to(at::kLong).view({size, -1}))
            .view({size, -1, kTermsOfMove})
            .sum(2);
    const at::Tensor shares = upload[packed_.shares].view({size, -1});
    return logits.masked_fill(shares.lt(0), -1e30F).log_softmax(1).mul(shares.relu()).sum().neg();
  }

  // The cross-entropy, and the error of the expected margin.
  std::pair<at::Tensor, at::Tensor> value_loss(const at::Tensor& outputs,
                                               const Upload& upload) const {
    const int most = encoding().most_captures_to_come();
    const at::Tensor truth = upload[packed_.captures].to(at::kLong).unsqueeze(1);
    const at::Tensor logits = outputs.narrow(1, 0, encoding().value_outputs()).log_softmax(1);
    const at::Tensor expected =
        logits.detach().exp().mul(at::arange(-most, most + 1, outputs.options())).sum(1, true);
    return {logits.gather(1, truth.clamp(-most, most).add(most)).sum().neg(),
            expected.sub(truth).abs().sum().mul(2)};
  }

  Game game_;
  NetworkShape shape_;
  at::ScalarType type_;
  Loss loss_;
  Views views_;
  LogitOps ops_ = simd_logit_ops();
  std::vector<Part> parts_;
  Packed packed_;
  Tensors inferring_;
  std::optional<Gradient> gradient_;
};

}  // namespace

std::unique_ptr<Model> model(const Game& game, const NetworkShape& shape, at::ScalarType type,
                             float value_weight) {
  return std::make_unique<MlpModel>(game, shape, type, value_weight);
}

}  // namespace boxilies::mlp
