#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "agents/network/architecture.h"
#include "agents/ops/int16_ops.h"
#include "agents/ops/int8_ops.h"
#include "agents/ops/matrix.h"
#include "agents/ops/row_ops.h"

namespace boxilies {

template <typename Whole>
Whole nearest(float value) {
  return static_cast<Whole>(value + std::copysign(0.5F, value));
}

void copy_rows(const Array& array, Matrix<float>& matrix, int first_row);

// The arrays NAME.weight and NAME.bias, laid out for RowOps.
class FloatLinear {
 public:
  FloatLinear(const Weights& weights, const std::string& name);

  int width() const { return rows_.width(); }
  // In adjacent rows: out += bias + relu(in) @ weight. With `overwrites`, `out` is set; without it,
  // `in` may be `out`.
  void run(const RowOps& ops, const float* in, float* out, int rows, bool overwrites) const;

 private:
  int inputs_;
  Matrix<float> rows_;
};

// Room for the inputs of a QuantisedLinear.
class QuantisedRows {
 public:
  QuantisedRows(int rows, int width) : inputs_(padded(rows), width), scales_(padded(rows)) {}
  Int8Rows first(int rows) { return {inputs_.row(0), scales_.data(), rows}; }

 private:
  Matrix<std::uint8_t> inputs_;
  std::vector<float> scales_;
};

// FloatLinear for Int8Ops. Each column has the finest scale that keeps it within their bounds.
class QuantisedLinear {
 public:
  QuantisedLinear(const Weights& weights, const std::string& name)
      : QuantisedLinear(weights.arrays.at(name + ".weight"), weights.arrays.at(name + ".bias")) {}

  int width() const { return quads_.width(); }
  void run(const Int8Ops& ops, const float* in, float* out, int rows, bool overwrites,
           QuantisedRows& scratch) const {
    ops.quantise(in, inputs_, scratch.first(rows));
    ops.add_products({quads_.data(), scales_.data(), bias_.data(), inputs_, width()},
                     scratch.first(rows), out, overwrites);
  }

 private:
  QuantisedLinear(const Array& weight, const Array& bias);

  int inputs_;
  Matrix<std::int8_t> quads_;
  std::vector<float> scales_;
  std::vector<float> bias_;
};

// The same for Int16Ops.
class ShortLinear {
 public:
  ShortLinear(const Weights& weights, const std::string& name);
  Int16Linear view() const {
    return {pairs_.data(), scales_.data(), bias_.data(), inputs_, pairs_.width()};
  }

 private:
  int inputs_;
  std::vector<float> bias_;
  Matrix<std::int16_t> pairs_;
  std::vector<float> scales_;
};

}  // namespace boxilies
