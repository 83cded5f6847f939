#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agents/network/conv/mixing.h"
#include "train/learner/tensors.h"

namespace boxilies::conv {

// The steps of the network that join rows of a batch. network.h says what they compute.
class Joins {
 public:
  enum class Groups : std::uint8_t { kPositions, kHands };

  explicit Joins(const Batch& batch) : batch_(batch) {}
  virtual ~Joins() = default;

  virtual at::Tensor embed(const at::Tensor& table, const std::vector<std::int32_t>& features,
                           int each) const = 0;
  // u, from [own, passed] and the broadcast.
  virtual at::Tensor mix(const at::Tensor& nodes, const at::Tensor& broadcast) const = 0;
  // For rows after ReLU.
  virtual at::Tensor pool(const at::Tensor& rows, Groups groups) const = 0;

 protected:
  const Batch& batch() const { return batch_; }
  std::span<const std::int32_t> starts_of(Groups groups) const {
    return groups == Groups::kHands ? batch_.stone_starts : batch_.node_starts;
  }
  const float* weights_of(Groups groups) const {
    return groups == Groups::kHands ? batch_.copies.data() : nullptr;
  }

 private:
  const Batch& batch_;
};

// In tensor operators, for autograd and any device. What all blocks need goes to the device once.
class TensorJoins final : public Joins {
 public:
  TensorJoins(const Batch& batch, at::Device device);
  at::Tensor embed(const at::Tensor& table, const std::vector<std::int32_t>& features,
                   int each) const override;
  at::Tensor mix(const at::Tensor& nodes, const at::Tensor& broadcast) const override;
  at::Tensor pool(const at::Tensor& rows, Groups groups) const override;

 private:
  // Lists for embedding_bag(): the rows, and where each list starts among them.
  struct Bags {
    at::Tensor rows;
    at::Tensor starts;

    at::Tensor sums(const at::Tensor& table) const;
  };
  struct Pooled {
    Bags bags;
    at::Tensor sizes;
  };

  static Bags equal_bags(const std::vector<std::int32_t>& rows, int each, at::Device device);
  Pooled pooled(Groups groups, at::Device device) const;

  Bags mixed_;
  Pooled positions_;
  Pooled hands_;
};

// In loops on the CPU, each with its gradient.
class LoopJoins final : public Joins {
 public:
  explicit LoopJoins(const Batch& batch) : Joins(batch) { list_mixed_rows(batch, mixed_rows_); }
  at::Tensor embed(const at::Tensor& table, const std::vector<std::int32_t>& features,
                   int each) const override;
  at::Tensor mix(const at::Tensor& nodes, const at::Tensor& broadcast) const override;
  at::Tensor pool(const at::Tensor& rows, Groups groups) const override;

  // These two add to their last argument.
  static void embed_backward(const at::Tensor& gradient, const std::vector<std::int32_t>& features,
                             const at::Tensor& table);
  void pool_backward(const at::Tensor& gradient, Groups groups, const at::Tensor& rows) const;
  std::pair<at::Tensor, at::Tensor> mix_backward(const at::Tensor& gradient) const;

 private:
  RowOps ops_ = simd_row_ops();
  std::vector<std::int32_t> mixed_rows_;
};

}  // namespace boxilies::conv
