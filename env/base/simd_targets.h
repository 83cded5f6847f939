#pragma once

// The instruction sets that *_simd.cc files are compiled for. Later ones add little that is used
// here, and registers of no fixed size can't be kept in arrays. A file may name more beforehand.
#ifndef BOXILIES_MORE_TARGETS
#define BOXILIES_MORE_TARGETS 0
#endif

#undef HWY_DISABLED_TARGETS
#if defined(__x86_64__) || defined(__i386__)
#define HWY_DISABLED_TARGETS \
  (~(BOXILIES_MORE_TARGETS | HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_EMU128 | HWY_SCALAR))
#else
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif
