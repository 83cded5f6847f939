// Takes the place of the *_simd.cc files in a build without Highway.
#include "agents/ops/int16_ops.h"
#include "agents/ops/int8_ops.h"
#include "agents/ops/row_ops.h"

namespace boxilies {

LogitOps simd_logit_ops() { return plain_logit_ops(); }
RowOps simd_row_ops() { return plain_row_ops(); }
std::optional<Int8Ops> simd_int8_ops() { return std::nullopt; }
std::optional<Int16Ops> simd_int16_ops() { return std::nullopt; }

}  // namespace boxilies
