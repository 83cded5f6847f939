// libFuzzer's entry point: see scripts/fuzz.
#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const name = std::getenv("BOXILIES_FUZZ_TARGET");
  static const boxilies::FuzzTarget target =
      boxilies::fuzz_targets().at(name != nullptr ? name : "");
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
