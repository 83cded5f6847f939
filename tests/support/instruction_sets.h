#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace boxilies {

// Calls `check` with Highway held to each instruction set that this CPU has.
template <typename Check>
void on_every_instruction_set(const Check& check) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    SCOPED_TRACE(hwy::TargetName(target));
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace boxilies
