#include "tests/support/allocations.h"

#include <dlfcn.h>

#include <cstddef>

namespace {

thread_local std::int64_t allocations = 0;

}  // namespace

// It counts, and passes the call on to the library's own.
// NOLINTNEXTLINE(misc-new-delete-overloads,cert-dcl54-cpp)
[[gnu::weak]] void* operator new(std::size_t size) {
  static const auto next = reinterpret_cast<void* (*)(std::size_t)>(::dlsym(RTLD_NEXT, "_Znwm"));
  ++allocations;
  return next(size);
}

// A sanitizer that is linked statically replaces that operator, and calls this.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
extern "C" void __sanitizer_malloc_hook(const volatile void* /*start*/, std::size_t /*size*/) {
  ++allocations;
}

std::int64_t boxilies::allocations_on_this_thread() { return allocations; }
