#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "agents/network/conv/mixing.h"
#include "train/learner/conv/packed.h"

namespace boxilies::conv {

// The steps of the network that join rows of a batch, each with its gradient. network.h says what
// they compute.
class Joins {
 public:
  enum class Rows : std::uint8_t { kNodes, kStones, kPositions };

  virtual ~Joins() = default;

  virtual at::Tensor embed(const at::Tensor& table, Rows rows) const = 0;
  // u, from [own, passed] and the broadcast.
  virtual at::Tensor mix(const at::Tensor& nodes, const at::Tensor& broadcast) const = 0;
  // For rows after ReLU: the nodes of each position, or the stones of each hand.
  virtual at::Tensor pool(const at::Tensor& values, Rows rows) const = 0;

  virtual at::Tensor embed_backward(const at::Tensor& gradient, Rows rows,
                                    std::int64_t table_size) const = 0;
  virtual std::pair<at::Tensor, at::Tensor> mix_backward(const at::Tensor& gradient) const = 0;
  // It adds to `values`.
  virtual void pool_backward(const at::Tensor& gradient, Rows rows,
                             const at::Tensor& values) const = 0;
};

// In tensor operators, for autograd and any device.
class TensorJoins final : public Joins {
 public:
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

  TensorJoins(const Packed& packed, const Upload& upload, const Constants& constants);

  at::Tensor embed(const at::Tensor& table, Rows rows) const override;
  at::Tensor mix(const at::Tensor& nodes, const at::Tensor& broadcast) const override;
  at::Tensor pool(const at::Tensor& values, Rows rows) const override;
  at::Tensor embed_backward(const at::Tensor& gradient, Rows rows,
                            std::int64_t table_size) const override;
  std::pair<at::Tensor, at::Tensor> mix_backward(const at::Tensor& gradient) const override;
  void pool_backward(const at::Tensor& gradient, Rows rows,
                     const at::Tensor& values) const override;

 private:
  at::Tensor sums_of_groups(const at::Tensor& values, Rows rows) const;
  at::Tensor factors_of(Rows rows) const;
  at::Tensor copies() const;

  const Packed& packed_;
  const Upload& upload_;
  const Constants& constants_;
  std::array<at::Tensor, 3> features_;  // By Rows.
  at::Tensor factors_;
};

// In loops on the CPU.
class LoopJoins final : public Joins {
 public:
  explicit LoopJoins(const Batch& batch) : batch_(batch) { list_mixed_rows(batch, mixed_rows_); }

  at::Tensor embed(const at::Tensor& table, Rows rows) const override;
  at::Tensor mix(const at::Tensor& nodes, const at::Tensor& broadcast) const override;
  at::Tensor pool(const at::Tensor& values, Rows rows) const override;
  at::Tensor embed_backward(const at::Tensor& gradient, Rows rows,
                            std::int64_t table_size) const override;
  std::pair<at::Tensor, at::Tensor> mix_backward(const at::Tensor& gradient) const override;
  void pool_backward(const at::Tensor& gradient, Rows rows,
                     const at::Tensor& values) const override;

 private:
  at::Tensor sum_lists(const at::Tensor& table, const std::vector<std::int32_t>& lists,
                       int each) const;
  const std::vector<std::int32_t>& features_of(Rows rows) const;
  std::span<const std::int32_t> starts_of(Rows rows) const {
    return rows == Rows::kStones ? batch_.stone_starts : batch_.node_starts;
  }
  const float* weights_of(Rows rows) const {
    return rows == Rows::kStones ? batch_.copies.data() : nullptr;
  }

  const Batch& batch_;
  RowOps ops_ = simd_row_ops();
  std::vector<std::int32_t> mixed_rows_;
};

// By Joins::Rows.
inline constexpr std::array kFeaturesOfRow = {kNodeFeatures, kStoneFeatures, kPositionFeatures};

}  // namespace boxilies::conv
