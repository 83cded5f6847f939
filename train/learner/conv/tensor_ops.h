#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "train/learner/conv/packed.h"
#include "train/loss/conv/passes.h"

namespace boxilies::conv {

// The steps of Passes in tensor operators, for autograd and any device. Its products are in `type`.
class TensorOps {
 public:
  using Matrix = at::Tensor;

  // They outlast a batch, which spares it their kernels.
  struct Constants {
    void grow_for(const Packed& packed, const at::Tensor& node_embedding);

    at::Tensor counting;
    // Where each list starts: of features by Rows, and of mixed rows.
    std::array<at::Tensor, 3> feature_starts;
    at::Tensor mixed_starts;
    at::Tensor zeros;  // A row of nodes.
    at::Tensor one;
  };

  // Only the first `policy_nodes` get a policy.
  TensorOps(const Tensors& parameters, at::ScalarType type, const Packed& packed,
            const Upload& upload, const Constants& constants, std::int64_t policy_nodes);

  Tensors& gradients() { return gradients_; }

  at::Tensor embed(Rows rows) const;
  static at::Tensor relu(const at::Tensor& values) { return values.relu(); }
  at::Tensor as_factor(const at::Tensor& input) const { return input.to(type_); }
  at::Tensor linear(int layer, const at::Tensor& input, const at::Tensor& residual);
  std::pair<at::Tensor, at::Tensor> mix(const at::Tensor& nodes, const at::Tensor& broadcast) const;
  at::Tensor pool(const at::Tensor& values, Rows rows) const;
  at::Tensor with_moves(const at::Tensor& nodes) const { return nodes.narrow(0, 0, policy_nodes_); }

  void embed_backward(const at::Tensor& slope, Rows rows);
  at::Tensor linear_backward(int layer, const at::Tensor& input, const at::Tensor& slope,
                             bool through_relu, const at::Tensor& sum);
  std::pair<at::Tensor, at::Tensor> mix_backward(const at::Tensor& slope) const;
  void pool_backward(const at::Tensor& slope, Rows rows, const at::Tensor& rectified,
                     const at::Tensor& sum) const;

 private:
  at::Tensor sums_of_groups(const at::Tensor& values, Rows rows) const;
  at::Tensor factors_of(Rows rows) const;
  at::Tensor copies() const;

  const Tensors& parameters_;
  at::ScalarType type_;
  const Packed& packed_;
  const Upload& upload_;
  const Constants& constants_;
  std::int64_t policy_nodes_;
  std::array<at::Tensor, 3> features_;  // By Rows.
  at::Tensor factors_;
  Tensors weights_;  // By layer, in type_.
  Tensors gradients_;
};

}  // namespace boxilies::conv
