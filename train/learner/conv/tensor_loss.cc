#include "train/learner/conv/tensor_loss.h"

#include <ATen/ops/hardtanh.h>
#include <ATen/ops/zeros.h>

namespace boxilies::conv {
namespace {

at::Tensor policy_loss(const Outputs<at::Tensor>& outputs, const Packed& packed,
                       const Upload& upload) {
  const at::Tensor policy = outputs.policy.to(at::kFloat);
  const at::Tensor logits =
      policy.narrow(1, 0, kStoneWidth)
          .index_select(0, upload[packed.move_nodes])
          .mul(outputs.stones.to(at::kFloat).index_select(0, upload[packed.move_stones]))
          .sum(1)
          .index_add(0, upload[packed.moves_of_terms],
                     policy.view(-1).index_select(0, upload[packed.terms]));
  const at::Tensor owners = upload[packed.move_positions].to(at::kLong);
  const at::Tensor zeros = at::zeros({packed.sizes.positions}, logits.options());
  const at::Tensor largest = zeros.scatter_reduce(0, owners, logits.detach(), "amax", false);
  const at::Tensor shifted = logits.sub(largest.index_select(0, owners));
  return zeros.index_add(0, owners, shifted.exp())
      .log()
      .sum()
      .sub(shifted.dot(upload[packed.shares]));
}

}  // namespace

// As OutcomeProbabilities.
LossTensors tensor_losses(const Outputs<at::Tensor>& outputs, const Packed& packed,
                          const Upload& upload) {
  const std::vector<at::Tensor> value = outputs.value.to(at::kFloat).split(1, 1);
  const std::vector<at::Tensor> functions =
      upload[packed.offsets]
          .view({-1, Targets::kFunctions})
          .addcmul(upload[packed.slopes].view({-1, Targets::kFunctions}), value[0])
          .split_with_sizes({4, 1, 1}, 1);
  const at::Tensor sharpness = at::hardtanh(value[1], -kMostLogSharpness, kMostLogSharpness).exp();
  const at::Tensor scores = functions[0].mul(sharpness).sigmoid().view({-1, 2}).mean(1);
  const at::Tensor likelihood = scores.add(kLeastChance).log().dot(upload[packed.scores]);
  return {policy_loss(outputs, packed, upload), functions[1].square().sum().sub(likelihood),
          functions[2].detach().abs().sum()};
}

}  // namespace boxilies::conv
