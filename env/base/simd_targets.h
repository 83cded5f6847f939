#pragma once

// The instruction sets that *_simd.cc files are compiled for. Later ones add little that is used
// here, and registers of no fixed size can't be kept in arrays. A file may name more beforehand.
#ifndef BOXILIES_MORE_TARGETS
#define BOXILIES_MORE_TARGETS 0
#endif

#undef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS \
  (~(BOXILIES_MORE_TARGETS | HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
