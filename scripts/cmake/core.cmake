# Core: the rules, the players, the search, the solver, inference and the engine. It needs only the
# standard library, and uses neither files nor threads. The program and every export build it.
set(core
  env/base env/game env/game/sets
  agents agents/engine agents/network agents/network/* agents/ops agents/players agents/search
  agents/solver)

# The C export takes the plain twin of each vector kernel.
set(needs_highway "(_simd\\.cc|-inl\\.h|simd_targets\\.h)$")
boxilies_files(BOXILIES_PORTABLE_CORE ${core})
list(FILTER BOXILIES_PORTABLE_CORE EXCLUDE REGEX ${needs_highway})

add_library(boxilies_core STATIC)
if(BOXILIES_CORE_ONLY AND NOT BOXILIES_HEADERS)
  boxilies_target(boxilies_core FOLDERS ${core} WITHOUT ${needs_highway})
  return()
endif()

boxilies_target(boxilies_core FOLDERS ${core} WITHOUT "/without_highway\\.cc$")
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
