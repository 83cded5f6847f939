// What Highway's headers need of its library, which an export doesn't carry.
#include <hwy/targets.h>

#include <cstdio>
#include <cstdlib>

namespace hwy {

// Of those in env/base/simd_targets.h. These checks also ask whether the system saves the
// registers.
int64_t SupportedTargets() {
  int64_t targets = HWY_EMU128 | HWY_SCALAR | HWY_STATIC_TARGET;
#if HWY_ARCH_X86
#define BOXILIES_HAS(feature) __builtin_cpu_supports(feature)
  __builtin_cpu_init();
  if (!(BOXILIES_HAS("sse4.2") && BOXILIES_HAS("pclmul") && BOXILIES_HAS("aes"))) return targets;
  targets |= HWY_SSE4;
  if (!(BOXILIES_HAS("avx2") && BOXILIES_HAS("bmi2") && BOXILIES_HAS("fma"))) return targets;
  targets |= HWY_AVX2;
  if (!(BOXILIES_HAS("avx512vl") && BOXILIES_HAS("avx512dq") && BOXILIES_HAS("avx512bw"))) {
    return targets;
  }
  targets |= HWY_AVX3;
  if (BOXILIES_HAS("avx512vnni") && BOXILIES_HAS("avx512vbmi2") && BOXILIES_HAS("avx512bitalg") &&
      BOXILIES_HAS("avx512vpopcntdq") && BOXILIES_HAS("vpclmulqdq") && BOXILIES_HAS("gfni")) {
    targets |= HWY_AVX3_DL;
  }
#endif
  return targets;
}

ChosenTarget& GetChosenTarget() {
  static ChosenTarget chosen;
  return chosen;
}

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): Highway fixes the signature.
void Abort(const char* file, int line, const char* format, ...) {
  std::fprintf(stderr, "%s:%d: %s\n", file, line, format);
  std::abort();
}

}  // namespace hwy
