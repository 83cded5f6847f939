#include "agents/network/kernel.h"

#include <algorithm>
#include <utility>

#include "agents/network/encoding.h"
#include "agents/network/matrix.h"

namespace boxilies {
namespace {

// The bias is one more row, after those of the weight.
Matrix linear_matrix(const Weights& weights, const std::string& name, int first, int columns) {
  Matrix matrix(weights.shape.width + 1, columns);
  matrix.fill(0, weights.arrays.at(name + ".weight"), first, columns);
  matrix.fill(weights.shape.width, weights.arrays.at(name + ".bias"), first, columns);
  return matrix;
}

}  // namespace

struct Kernel::Tables {
  Tables(const Weights& weights, Game played, RowOps row_ops)
      : game(std::move(played)),
        encoding(Game(weights.game)),
        ops(row_ops),
        width(weights.shape.width),
        embedding(encoding.feature_count(), width),
        flips(linear_matrix(weights, kHead, 0, encoding.flip_outputs())),
        terms(linear_matrix(weights, kHead, encoding.flip_outputs(),
                            encoding.output_count() - encoding.flip_outputs())) {
    embedding.fill(0, weights.arrays.at(kEmbedding), 0, width);
    for (int layer = 0; layer < weights.shape.layers; ++layer) {
      layers.push_back(linear_matrix(weights, layer_name(layer), 0, width));
    }
  }

  Game game;
  Encoding encoding;
  RowOps ops;
  int width;
  Matrix embedding;
  std::vector<Matrix> layers;
  // The head in two parts, because most queries want only the value.
  Matrix flips;
  Matrix terms;
};

namespace {

class KernelEvaluator final : public Evaluator {
 public:
  explicit KernelEvaluator(std::shared_ptr<const Kernel::Tables> tables)
      : net_(std::move(tables)),
        hidden_(1, net_->width),
        outputs_(net_->flips.width() + net_->terms.width() + 1),
        rows_(std::max(kMaxActiveFeatures, hidden_.width() + kRowAlignment)),
        scales_(rows_.size()),
        ones_(kMaxActiveFeatures, 1.0F) {}

  void evaluate(std::span<Query> batch) override {
    for (Query& query : batch) answer(query);
  }

 private:
  void answer(Query& query) {
    const Kernel::Tables& net = *net_;
    const Encoding& encoding = net.encoding;
    float* const hidden = hidden_.row(0);
    std::fill_n(hidden, hidden_.width(), 0.0F);
    const int features = encoding.write_features(net.game, *query.state, rows_.data());
    net.ops.add_rows(net.embedding.data(), hidden_.width(), rows_.data(), ones_.data(), features,
                     hidden);
    for (const Matrix& layer : net.layers) add_product(layer, rectify(), hidden);
    const int active = rectify();

    std::fill_n(outputs_.begin(), net.flips.width(), 0.0F);
    add_product(net.flips, active, outputs_.data());
    net.ops.exponentiate(outputs_.data(), encoding.flip_outputs());
    query.value = encoding.value_of(net.game, *query.state, outputs_.data());
    if (query.moves.empty()) return;

    std::ranges::fill(outputs_, 0.0F);
    add_product(net.terms, active, &outputs_[encoding.flip_outputs()]);
    const Encoding::SlotGroups groups = encoding.slot_groups(net.game, *query.state);
    for (std::size_t i = 0; i < query.moves.size(); ++i) {
      query.logits[i] =
          Encoding::logit_of(encoding.terms_of(groups, query.moves[i]), outputs_.data());
    }
  }

  // Lists relu(hidden) and the bias row, and returns their number.
  int rectify() {
    const int size =
        net_->ops.list_positive(hidden_.data(), hidden_.width(), rows_.data(), scales_.data());
    rows_[size] = net_->width;
    scales_[size] = 1;
    return size + 1;
  }

  void add_product(const Matrix& matrix, int active, float* out) {
    net_->ops.add_rows(matrix.data(), matrix.width(), rows_.data(), scales_.data(), active, out);
  }

  std::shared_ptr<const Kernel::Tables> net_;
  Matrix hidden_;
  std::vector<float> outputs_;
  std::vector<std::int32_t> rows_;
  std::vector<float> scales_;
  std::vector<float> ones_;
};

}  // namespace

Kernel::Kernel(const Weights& weights, const Game& game, RowOps ops) {
  check_can_play(weights.game, game);
  tables_ = std::make_shared<const Tables>(weights, game, ops);
}

std::unique_ptr<Evaluator> Kernel::evaluator() const {
  return std::make_unique<KernelEvaluator>(tables_);
}

}  // namespace boxilies
