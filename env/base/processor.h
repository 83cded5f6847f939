#pragma once

namespace boxilies {

// Why this build can't run here, or null. It counts bits in one instruction, and chooses all newer
// ones at run time.
inline const char* processor_fault() {
#if defined(__POPCNT__)
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("popcnt")) {
    return "this processor is too old for Boxilies: it lacks POPCNT, which those since about 2008 "
           "have. In a virtual machine, pass the host's processor type through";
  }
#endif
  return nullptr;
}

}  // namespace boxilies
