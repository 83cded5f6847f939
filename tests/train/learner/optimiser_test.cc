#include "train/learner/optimiser.h"

#include <ATen/ops/eye.h>
#include <ATen/ops/zeros.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "train/learner/stacks.h"

namespace boxilies {

namespace {

// Algorithm 3 of Vyas et al. in double precision, for one matrix. As there, the momentum stays in
// the parameter's own basis. An eigenbasis is not unique, so it is checked and then adopted.
class ReferenceSoap {
 public:
  ReferenceSoap(const at::Tensor& start, std::array<bool, 2> sides, double multiplier)
      : weights(start.to(at::kDouble)),
        sides_(sides),
        multiplier_(multiplier),
        momentum_(weights.mul(0)),
        variance_(weights.mul(0)) {
    for (int side = 0; side < 2; ++side) {
      basis_[side] = at::eye(weights.size(side), at::kDouble);
      preconditioner_[side] = basis_[side].mul(0);
    }
  }

  void step(const at::Tensor& gradient, double rate, double decay, int number) {
    const auto rotated = [&](const at::Tensor& x) { return basis_[0].t().mm(x).mm(basis_[1]); };
    momentum_ = momentum_.mul(0.9).add(gradient, 0.1);
    variance_ = variance_.mul(0.99).add(rotated(gradient).square(), 0.01);
    const at::Tensor adam = rotated(momentum_)
                                .div(1 - std::pow(0.9, number))
                                .div(variance_.div(1 - std::pow(0.99, number)).sqrt().add(1e-8));
    weights =
        weights.mul(1 - rate * decay).sub(basis_[0].mm(adam).mm(basis_[1].t()), multiplier_ * rate);
    if (number >= 64 && number % 4 != 0) return;
    preconditioner_[0] = preconditioner_[0].mul(0.98).add(gradient.mm(gradient.t()));
    preconditioner_[1] = preconditioner_[1].mul(0.98).add(gradient.t().mm(gradient));
  }

  // Algorithm 4: `basis` must be the Q of a QR decomposition of one round of power iteration.
  void renew(int side, const at::Tensor& basis) {
    const at::Tensor product = preconditioner_[side].mm(basis_[side]);
    const at::Tensor order = product.mul(basis_[side]).sum(0).argsort(0, true);
    const at::Tensor triangle = basis.t().mm(product.index_select(1, order));
    EXPECT_LT(triangle.tril(-1).abs().max().item<double>(), 1e-4 * product.norm().item<double>());
    EXPECT_TRUE(basis.t().mm(basis).allclose(at::eye(basis.size(0), at::kDouble), 0, 1e-5));
    // The variance follows the squared rotation, where the paper only reorders it.
    const at::Tensor shares = basis_[side].t().mm(basis).square();
    variance_ = side == 0 ? shares.t().mm(variance_) : variance_.mm(shares);
    basis_[side] = basis;
  }

  bool preconditions(int side) const { return sides_[side]; }

  at::Tensor weights;

 private:
  std::array<bool, 2> sides_;
  double multiplier_;
  at::Tensor momentum_;
  at::Tensor variance_;
  std::array<at::Tensor, 2> basis_;
  std::array<at::Tensor, 2> preconditioner_;
};

TEST(Optimiser, FollowsAReferenceSoapThroughItsRenewalsOfTheEigenbasis) {
  struct Case {
    ArraySpec spec;
    std::array<bool, 2> sides;
  };
  Random random(1);
  for (const Case& one :
       {Case{{{5, 7}}, {true, true}}, Case{{{9, 4}, 0, true}, {false, true}},
        Case{{{3, kMaxPreconditionedSide + 1}}, {true, false}}, Case{{{6}}, {false, false}}}) {
    const auto draw = [&] {
      std::vector<float> values(one.spec.size());
      // Uneven, so that the eigenvalues differ.
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = (random.uniform() - 0.4F) * static_cast<float>(1 + i % 3);
      }
      return to_tensor(values, one.spec.shape);
    };
    const auto as_matrix = [&](const at::Tensor& x) {
      return x.view({x.size(0), -1}).to(at::kDouble);
    };
    const at::Tensor parameter = draw();
    const Optimiser optimiser = make_optimiser({{"w", one.spec}}, {});
    ReferenceSoap reference(as_matrix(parameter), one.sides, one.spec.is_embedding ? 2 : 1);
    for (int number = 1; number <= 135; ++number) {
      const at::Tensor gradient = draw();
      optimiser.at("w").step(parameter, gradient, 0.05F, 0.1F, number);
      optimiser.at("w").renew_eigenbases(number);
      reference.step(as_matrix(gradient), 0.05, 0.1, number);
      ASSERT_TRUE(as_matrix(parameter).allclose(reference.weights, 0, 1e-3)) << number;
      const Tensors state = state_of(optimiser);
      for (int side = 0; side < 2; ++side) {
        const std::string key = side == 0 ? "w/row_axes" : "w/column_axes";
        ASSERT_EQ(state.contains(key), reference.preconditions(side));
        if (state.contains(key) && std::has_single_bit(static_cast<unsigned>(number))) {
          reference.renew(side, state.at(key).to(at::kDouble));
        }
      }
    }
  }
}

TEST(Optimiser, UpdatesStackedArraysAsItDoesEachAlone) {
  const Layout layout = {{"a", {{5, 5}}},
                         {"b", {{9, 9}}},
                         {"c", {{11, 3}, 0, true}},
                         {"d", {{14, 6}, 0, true}},
                         {"e", {{7}}},
                         {"f", {{2}}},
                         {"g", {{3, kMaxPreconditionedSide + 1}}}};
  const Stacks stacks(layout);
  const Stacks::Views stacked = stacks.views_of(at::zeros({stacks.size()}));
  const Stacks::Views gradients = stacks.views_of(at::zeros({stacks.size()}));
  const Optimiser alone = make_optimiser(layout, {});
  for (const auto& [name, tensor] : state_of(stacked.optimiser)) {
    tensor.copy_(state_of(alone).at(name));
  }
  Tensors parameters;
  for (const auto& [name, array] : layout) parameters[name] = at::zeros(array.shape);

  Random random(2);
  for (int number = 1; number <= 70; ++number) {
    for (const auto& [name, array] : layout) {
      std::vector<float> values(array.size());
      for (float& value : values) value = random.uniform() - 0.5F;
      const at::Tensor gradient = to_tensor(values, array.shape);
      gradients.parameters.at(name).copy_(gradient);
      alone.at(name).step(parameters.at(name), gradient, 0.05F, 0.1F, number);
      alone.at(name).renew_eigenbases(number);
    }
    for (std::size_t i = 0; i < stacked.stacks.size(); ++i) {
      const auto& [own, soap] = stacked.stacks[i];
      soap.step(own, gradients.stacks[i].parameters, 0.05F, 0.1F, number);
    }
    for (const auto& [name, soap] : stacked.optimiser) soap.renew_eigenbases(number);
  }
  for (const auto& [name, expected] : parameters) {
    EXPECT_GT(expected.abs().max().item<float>(), 0.05) << name;
    EXPECT_TRUE(stacked.parameters.at(name).allclose(expected, 0, 5e-3)) << name;
  }
}

}  // namespace

}  // namespace boxilies
