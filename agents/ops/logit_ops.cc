#include "agents/ops/logit_ops.h"

#include <algorithm>
#include <cmath>

namespace boxilies {
namespace {

int index_of_largest(const float* logits, int size) {
  return static_cast<int>(std::max_element(logits, logits + size) - logits);
}

void softmax(float* logits, int size, float scale, float* probabilities) {
  const float largest = logits[index_of_largest(logits, size)];
  float total = 0;
  for (int i = 0; i < size; ++i) {
    logits[i] = std::max(kLeastLogit, scale * (logits[i] - largest));
    total += probabilities[i] = std::exp(logits[i]);
  }
  const float log_total = std::log(total);
  for (int i = 0; i < size; ++i) {
    logits[i] -= log_total;
    probabilities[i] /= total;
  }
}

// The uniform numbers are a Weyl sequence through MurmurHash3's finaliser.
void add_gumbel_noise(float* logits, int size, std::uint32_t seed) {
  for (int i = 0; i < size; ++i) {
    std::uint32_t bits = seed + static_cast<std::uint32_t>(i) * 0x9e3779b9U;
    bits = (bits ^ bits >> 16) * 0x85ebca6bU;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35U;
    logits[i] -= std::log(-std::log((static_cast<float>(bits >> 9) + 0.5F) * 0x1p-23F));
  }
}

Value expected_value(const float* logits, int size, int lowest_margin) {
  const float largest = logits[index_of_largest(logits, size)];
  float total = 0;
  Value sum;
  for (int i = 0; i < size; ++i) {
    const float weight = std::exp(logits[i] - largest);
    const Value result = Value::exact(lowest_margin + 2 * i);
    total += weight;
    sum.outcome += weight * result.outcome;
    sum.margin += weight * result.margin;
  }
  return {sum.outcome / total, sum.margin / total};
}

}  // namespace

LogitOps plain_logit_ops() { return {softmax, index_of_largest, add_gumbel_noise, expected_value}; }

}  // namespace boxilies
