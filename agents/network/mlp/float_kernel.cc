#include <algorithm>

#include "agents/network/mlp/kernel_evaluator.h"
#include "agents/network/mlp/network.h"

namespace boxilies::mlp {
namespace {

class FloatLayers {
 public:
  FloatLayers(const Weights& weights, RowOps ops)
      : ops_(ops),
        embedding_(static_cast<int>(weights.arrays.at(kEmbedding).shape[0]), weights.shape.width) {
    copy_rows(weights.arrays.at(kEmbedding), embedding_, 0);
    for (const std::string& name : linear_names(weights.shape)) {
      const Array& bias = weights.arrays.at(name + ".bias");
      Matrix<float>& matrix =
          linears_.emplace_back(embedding_.width() + 1, static_cast<int>(bias.shape[0]));
      copy_rows(weights.arrays.at(name + ".weight"), matrix, 0);
      copy_rows(bias, matrix, embedding_.width());
    }
  }

  void embed(const std::int32_t* features, int size, float* out) const {
    ops_.sum_rows(embedding_.data(), embedding_.width(), features, size, out);
  }

  void add(int layer, int columns, std::span<const Activations> activations) const {
    const Linear linear{linears_[layer].data(), embedding_.width(), linears_[layer].width()};
    for (const auto& [hidden, out] : activations) ops_.add_product(linear, columns, hidden, out);
  }

 private:
  static void copy_rows(const Array& array, Matrix<float>& matrix, int first_row) {
    const std::int64_t columns = array.shape.back();
    for (int i = 0; i < std::ssize(array.values) / columns; ++i) {
      std::copy_n(&array.values[i * columns], columns, matrix.row(first_row + i));
    }
  }

  RowOps ops_;
  Matrix<float> embedding_;
  std::vector<Matrix<float>> linears_;
};

}  // namespace

EvaluatorFactory float_evaluators(const Weights& weights, const Game& game, RowOps ops) {
  return KernelEvaluator<FloatLayers>::factory(weights, game, {weights, ops}, ops.logits);
}

}  // namespace boxilies::mlp
