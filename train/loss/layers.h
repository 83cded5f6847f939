#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "train/loss/dense_ops.h"

// The two kinds of layer that a hand-written gradient goes through. Rows have no gap between them.
namespace boxilies {

// An array of a network, as a learner holds it.
struct Parameter {
  const float* values;
  const float* transposed;  // Only of a layer's weight.
  std::ptrdiff_t offset;    // In a GradientSum.
  int rows;
  int columns;
};
using Parameters = std::map<std::string, Parameter>;

// The gradients of all parameters in one list, and whether a shard adds to it or sets it.
struct GradientSum {
  float* of(const Parameter& parameter) const { return values + parameter.offset; }
  const float* addend_of(const Parameter& parameter) const {
    return adds ? of(parameter) : nullptr;
  }

  float* values = nullptr;
  bool adds = false;
};

class DenseLayer {
 public:
  DenseLayer(const Parameters& parameters, const std::string& name, const DenseOps& ops);

  int outputs() const { return weight_.columns; }
  // out = addend + input @ weight + bias. The addend may be null, or `out`.
  void forward(const float* input, int rows, const float* addend, float* out) const;
  // Takes its gradients. Then out = addend + the input's slope where `mask` is positive. The mask
  // may be null too.
  void backward(const float* input, const float* slope, int rows, GradientSum sum,
                const float* mask, const float* addend, float* out) const;

 private:
  Parameter weight_;
  Parameter bias_;
  decltype(DenseOps::multiply) multiply_;
};

// For each of some lists of features, the sum of their rows of a table.
class EmbeddingLayer {
 public:
  EmbeddingLayer(const Parameters& parameters, const std::string& name)
      : table_(parameters.at(name)) {}

  int width() const { return table_.columns; }
  // List i begins at starts[i], and the last start is the end.
  void forward(std::span<const std::int32_t> features, std::span<const std::int32_t> starts,
               float* out) const;
  void backward(std::span<const std::int32_t> features, std::span<const std::int32_t> starts,
                const float* slope, GradientSum sum);

 private:
  Parameter table_;
  DenseOps ops_ = simd_dense_ops();
  // For each feature, the lists that have it.
  std::vector<std::int32_t> lists_;
  std::vector<std::int32_t> list_starts_;
};

}  // namespace boxilies
