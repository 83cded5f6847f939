# Core: the rules, the players, the search, the solver and inference. It needs only the standard
# library, and uses neither files nor threads. The program and every export build this list.
file(GLOB_RECURSE core CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  env/base/*.h env/game/* agents/network/* agents/ops/* agents/players/*
  agents/search/* agents/solver/*)
list(APPEND core agents/evaluator.h agents/player.h)
list(FILTER core INCLUDE REGEX "\\.(h|cc)$")
list(FILTER core EXCLUDE REGEX
  "/(bot_file|disk|drawing|embedded_file|engine|graph|names|process|spec|tensor_file)\\.")
list(FILTER core EXCLUDE REGEX "/(cgroup|term|text|thread_pool|unicode)\\.")
list(TRANSFORM core PREPEND ${PROJECT_SOURCE_DIR}/)

set(BOXILIES_PORTABLE_CORE ${core})
list(FILTER BOXILIES_PORTABLE_CORE EXCLUDE REGEX "(_simd\\.cc|-inl\\.h|simd_targets\\.h)$")

add_library(boxilies_core STATIC)
if(BOXILIES_CORE_ONLY AND NOT BOXILIES_HEADERS)
  boxilies_compile(boxilies_core ${BOXILIES_PORTABLE_CORE})
  return()
endif()

set(BOXILIES_CORE ${core})
list(FILTER core EXCLUDE REGEX "/without_highway\\.cc$")
boxilies_compile(boxilies_core ${core})
if(BOXILIES_CORE_ONLY)
  # For one instruction set, Highway is only headers.
  target_compile_options(boxilies_core PUBLIC -idirafter${BOXILIES_HEADERS})
  target_compile_definitions(boxilies_core PRIVATE HWY_COMPILE_ONLY_STATIC)
else()
  target_link_libraries(boxilies_core PRIVATE hwy::hwy)
endif()
# With this optimisation GCC copies every sum of bytes between registers, twice for each addition.
set_source_files_properties(agents/ops/row_ops_simd.cc PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-pre>)
