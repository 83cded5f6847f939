# For scripts/sanitize and scripts/fuzz, which build with Clang.
set(BOXILIES_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(BOXILIES_SANITIZE)
  # Optimising doubles the time to compile. The few threaded tests don't win that back.
  if(BOXILIES_SANITIZE STREQUAL thread)
    set(CMAKE_CXX_FLAGS_RELEASE "-O0")
  else()
    set(CMAKE_CXX_FLAGS_RELEASE "-O1")
  endif()
  add_compile_options(-fsanitize=${BOXILIES_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -gline-tables-only)
  # These check every use of a pointer, which doubles the code, and AddressSanitizer sees most of
  # the same faults. The fuzzer keeps them.
  if(NOT BOXILIES_SANITIZE MATCHES fuzzer)
    add_compile_options(-fno-sanitize=alignment,null,object-size,pointer-overflow,vptr)
  endif()
  add_link_options(-fsanitize=${BOXILIES_SANITIZE})
  # Checks indices that stay inside a container's memory, where no sanitizer would object.
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()
