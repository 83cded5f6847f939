#include "train/loss/conv/loss.h"

#include <cmath>

namespace boxilies::conv {

Losses Loss::differentiate_value(const Batch::Position& position, const Sample& sample,
                                 const float* outputs, float scale, float* gradient) {
  const OutcomeProbabilities outcome(position, outputs);
  const float truth = (1 + sample.target.outcome) / 2;
  const float score = (outcome.win + outcome.no_loss) / 2;
  const float error = (outcome.margin - sample.target.margin) / 2;
  const float weight = margin_weight(count(position.empty));

  const float by_score = (1 - truth) / (1 - score + kLeastChance) - truth / (score + kLeastChance);
  const float by_win = by_score / 2 * outcome.win * (1 - outcome.win) * outcome.sharpness;
  const float by_no_loss =
      by_score / 2 * outcome.no_loss * (1 - outcome.no_loss) * outcome.sharpness;
  gradient[0] = scale * 2 * (weight * error + by_win + by_no_loss);
  gradient[1] = std::abs(outputs[1]) > kMostLogSharpness
                    ? 0
                    : scale * (by_win * (outcome.margin - outcome.draw_width) +
                               by_no_loss * (outcome.margin + outcome.draw_width));
  return {.value = weight * error * error - truth * std::log(score + kLeastChance) -
                   (1 - truth) * std::log(1 - score + kLeastChance),
          .margin_error = std::abs(outcome.margin - static_cast<float>(sample.final_margin))};
}

double Loss::differentiate_policy(const Batch::Position& position, const Sample& sample,
                                  const float* outputs, const float* stones, float scale,
                                  float* outputs_gradient, float* stones_gradient) {
  target_.read(*position.game, sample);
  const std::vector<Placement>& moves = target_.moves;
  const int size = static_cast<int>(moves.size());
  logits_.resize(padded(size));
  probabilities_.resize(padded(size));
  write_logits(position, outputs, stones, moves, logits_.data());
  ops_.softmax(logits_.data(), size, 1, probabilities_.data());

  float loss = 0;
  float excess_of_stone = 0;  // Over its turns on one cell.
  std::array<std::array<float, kSideTerms>, kSides> excess_of_terms{};  // Over the cell's moves.
  for (int i = 0; i < size; ++i) {
    loss -= target_.shares[i] * logits_[i];
    const float excess = scale * (probabilities_[i] - target_.shares[i]);
    const Move move = moves[i].move;
#pragma GCC unroll 4
    for (int side = 0; side < kSides; ++side) {
      excess_of_terms[side][side_term(position, moves[i], side)] += excess;
    }
    excess_of_stone += excess;
    const bool ends_cell = i + 1 == size || moves[i + 1].move.cell != move.cell;
    if (!ends_cell && moves[i + 1].move.slot == move.slot) continue;
    const std::ptrdiff_t own = std::ptrdiff_t{position.node_of_cell[move.cell]} * kPolicyOutputs;
    const std::ptrdiff_t stone = std::ptrdiff_t{position.stone_of_slot[move.slot]} * kStoneWidth;
    dense_.add_scaled(stones + stone, excess_of_stone, kStoneWidth, outputs_gradient + own);
    dense_.add_scaled(outputs + own, excess_of_stone, kStoneWidth, stones_gradient + stone);
    excess_of_stone = 0;
    for (int side = 0; ends_cell && side < kSides; ++side) {
      const Neighbour other = neighbour_of(position, move.cell, side);
      float* const beside = outputs_gradient + other.node * kPolicyOutputs + kNeighbourTerms;
      for (int term = 0; term < kSideTerms; ++term) {
        const float sum = other.weights[term] * excess_of_terms[side][term];
        outputs_gradient[own + kOwnTerms + term] += sum;
        beside[term] += sum;
      }
      excess_of_terms[side] = {};
    }
  }
  return loss;
}

}  // namespace boxilies::conv
