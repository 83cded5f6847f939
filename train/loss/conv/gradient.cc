#include "train/loss/conv/gradient.h"

namespace boxilies::conv {

Losses Gradient::take(std::span<const Sample> samples, float share, GradientSum sum) {
  batch_.clear();
  for (const Sample& sample : samples) batch_.add(*sample.game, sample.state);
  ops_.start(batch_, sum);
  Passes passes(ops_, layers_);
  const auto [policy, stones, value] = passes.forward();

  const Outputs slopes = {ops_.zeros_like(policy), ops_.zeros_like(stones), ops_.zeros_like(value)};
  Losses losses;
  for (std::ptrdiff_t i = 0; i < batch_.size(); ++i) {
    const Batch::Position& position = batch_.positions[i];
    const int node = batch_.node_starts[i];
    const int stone = batch_.stone_starts[2 * i];
    Losses own = Loss::differentiate_value(position, samples[i], value.row(i),
                                           value_weight_ * share, slopes.value.row(i));
    own.policy =
        loss_.differentiate_policy(position, samples[i], policy.row(node), stones.row(stone), share,
                                   slopes.policy.row(node), slopes.stones.row(stone));
    losses.add(own, share);
  }
  passes.backward(stones, slopes);
  return losses;
}

}  // namespace boxilies::conv
