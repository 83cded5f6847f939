#include "agents/network/kernel.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "agents/network/encoding.h"
#include "agents/network/matrix.h"

namespace boxilies {
namespace {

template <typename Number>
float largest_size(std::span<const Number> numbers) {
  float largest = 0;
  for (const Number number : numbers) largest = std::max(largest, std::abs(1.0F * number));
  return largest;
}

// How numbers are stored: the one that stands for 1, and see Linear::gain.
struct Scale {
  float one = 1;
  float weight_one = 1;
  int gain = 1;
};

template <typename Number>
struct Network {
  Network(const Weights& weights, Game played, RowOps ops, RowOpsOf<Number> number_ops, Scale used)
      : game(std::move(played)),
        encoding(Game(weights.game)),
        rows(number_ops),
        exponentiate(ops.exponentiate),
        scale(used),
        embedding(encoding.feature_count(), weights.shape.width),
        flips(matrix_of(weights, kHead, 0, encoding.flip_outputs())),
        terms(matrix_of(weights, kHead, encoding.flip_outputs(),
                        encoding.output_count() - encoding.flip_outputs())) {
    embedding.fill(0, weights.arrays.at(kEmbedding), 0, weights.shape.width, scale.one);
    for (int layer = 0; layer < weights.shape.layers; ++layer) {
      layers.push_back(matrix_of(weights, layer_name(layer), 0, weights.shape.width));
    }
  }

  Matrix<Number> matrix_of(const Weights& weights, const std::string& name, int first,
                           int columns) const {
    Matrix<Number> matrix(embedding.width() + 1, columns);
    matrix.fill(0, weights.arrays.at(name + ".weight"), first, columns, scale.weight_one);
    matrix.fill(embedding.width(), weights.arrays.at(name + ".bias"), first, columns, scale.one);
    return matrix;
  }

  void add_product(const Matrix<Number>& matrix, const Number* input, Number* out) const {
    rows.add_product(
        {matrix.data(), embedding.width(), matrix.width(), static_cast<Number>(scale.gain)}, input,
        out);
  }

  Game game;
  Encoding encoding;
  RowOpsOf<Number> rows;
  decltype(RowOps::exponentiate) exponentiate;
  Scale scale;
  Matrix<Number> embedding;
  std::vector<Matrix<Number>> layers;
  // The head in two parts, because most queries want only the value.
  Matrix<Number> flips;
  Matrix<Number> terms;
};

template <typename Number>
class KernelEvaluator final : public Evaluator {
 public:
  explicit KernelEvaluator(std::shared_ptr<const Network<Number>> network)
      : net_(std::move(network)),
        hidden_(kTogether, net_->embedding.width()),
        sums_(net_->flips.width() + net_->terms.width()),
        outputs_(sums_.size() + 1) {}

  void evaluate(std::span<Query> batch) override {
    for (std::size_t first = 0; first < batch.size(); first += kTogether) {
      answer(batch.subspan(first, std::min(kTogether, batch.size() - first)));
    }
  }

  // The sizes that the last query, which had moves, reached.
  float largest_hidden() const { return largest_size(std::span(hidden_.data(), hidden_.width())); }
  float largest_output() const { return largest_size<Number>(sums_); }

 private:
  // They go through a layer one after the other, while its weights are in the CPU's nearest cache.
  static constexpr std::size_t kTogether = 32;

  void answer(std::span<Query> queries) {
    const Network<Number>& net = *net_;
    const int size = static_cast<int>(queries.size());
    for (int i = 0; i < size; ++i) {
      const int features =
          net.encoding.write_features(net.game, *queries[i].state, features_.data());
      net.rows.sum_rows(net.embedding.data(), hidden_.width(), features_.data(), features,
                        hidden_.row(i));
    }
    for (const Matrix<Number>& layer : net.layers) {
      for (int i = 0; i < size; ++i) net.add_product(layer, hidden_.row(i), hidden_.row(i));
    }
    for (int i = 0; i < size; ++i) answer_value(queries[i], hidden_.row(i));
    for (int i = 0; i < size; ++i) {
      if (!queries[i].moves.empty()) answer_moves(queries[i], hidden_.row(i));
    }
  }

  void answer_value(Query& query, const Number* hidden) {
    const Network<Number>& net = *net_;
    std::fill_n(sums_.begin(), net.flips.width(), 0);
    net.add_product(net.flips, hidden, sums_.data());
    const float unit = 1 / net.scale.one;
    for (int i = 0; i < net.flips.width(); ++i) outputs_[i] = unit * sums_[i];
    net.exponentiate(outputs_.data(), net.encoding.flip_outputs());
    query.value = net.encoding.value_of(net.game, *query.state, outputs_.data());
  }

  void answer_moves(Query& query, const Number* hidden) {
    const Network<Number>& net = *net_;
    const Encoding& encoding = net.encoding;
    const int first = encoding.flip_outputs();
    std::fill_n(&sums_[first], net.terms.width(), 0);
    net.add_product(net.terms, hidden, &sums_[first]);
    const float unit = 1 / net.scale.one;
    for (int i = first; i < encoding.output_count(); ++i) outputs_[i] = unit * sums_[i];
    outputs_[encoding.no_output()] = 0;
    const Encoding::SlotGroups groups = encoding.slot_groups(net.game, *query.state);
    for (std::size_t i = 0; i < query.moves.size(); ++i) {
      query.logits[i] =
          Encoding::logit_of(encoding.terms_of(groups, query.moves[i]), outputs_.data());
    }
  }

  std::shared_ptr<const Network<Number>> net_;
  std::array<std::int32_t, kMaxActiveFeatures> features_{};
  Matrix<Number> hidden_;
  std::vector<Number> sums_;
  std::vector<float> outputs_;
};

// The finest scale that leaves twice the room that some random games need. Beyond it sums saturate.
Scale fixed_scale(const Weights& weights, const std::shared_ptr<const Network<float>>& network) {
  constexpr int kGames = 4;
  constexpr float kMostGain = 1024;
  float gain = 1;
  for (const auto& [name, array] : weights.arrays) {
    if (name.ends_with(".weight")) gain = std::max(gain, largest_size<float>(array.values));
  }
  gain = std::ceil(std::min(gain, kMostGain));

  const Game& game = network->game;
  KernelEvaluator<float> evaluator(network);
  Random random(0);
  float needed = 1;
  for (int played = 0; played < kGames; ++played) {
    for (State state = game.start(random); !state.is_over();) {
      const Placement placement = placement_of(game, state, random_move(game, state, random));
      float logit = 0;
      Query query{&state, {&placement, 1}, {&logit, 1}};
      evaluator.evaluate({&query, 1});
      needed = std::max({needed, gain * evaluator.largest_hidden(), evaluator.largest_output()});
      play(game, state, placement.move);
    }
  }
  return {INT16_MAX / (2 * needed), (1 << 15) / gain, static_cast<int>(gain)};
}

}  // namespace

Kernel::Kernel(const Weights& weights, const Game& game, RowOps ops, Precision precision) {
  check_can_play(weights.game, game);
  const auto exact =
      std::make_shared<const Network<float>>(weights, game, ops, ops.floats, Scale());
  if (precision == Precision::kFloat) {
    make_evaluator_ = [exact] { return std::make_unique<KernelEvaluator<float>>(exact); };
    return;
  }
  const auto fixed = std::make_shared<const Network<Fixed>>(weights, game, ops, ops.fixed,
                                                            fixed_scale(weights, exact));
  make_evaluator_ = [fixed] { return std::make_unique<KernelEvaluator<Fixed>>(fixed); };
}

}  // namespace boxilies
