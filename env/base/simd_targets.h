#pragma once

// The instruction sets that all *_simd.cc files are compiled for. Later ones add little that is
// used here, and registers of no fixed size can't be kept in arrays.

// For VNNI's products of bytes, which Highway before 1.3 leaves out unless it is asked.
#define HWY_WANT_AVX3_DL

#undef HWY_DISABLED_TARGETS
#if defined(__x86_64__) || defined(__i386__)
#define HWY_DISABLED_TARGETS \
  (~(HWY_AVX3_DL | HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_EMU128 | HWY_SCALAR))
#else
// Later ones than the build's own add nothing that is used here.
#define HWY_COMPILE_ONLY_STATIC 1
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif
