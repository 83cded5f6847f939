# Core: the rules, the players, the search, the solver, inference and the engine. It needs only the
# standard library and Highway, and uses neither files nor threads. The program and every export
# build it.
set(core
  env/base env/game env/game/sets
  agents agents/engine agents/network agents/network/* agents/ops agents/players agents/search
  agents/solver)
boxilies_files(BOXILIES_CORE_FILES ${core})

add_library(boxilies_core STATIC)
boxilies_target(boxilies_core FOLDERS ${core})
if(EMSCRIPTEN)
  # For one instruction set, Highway is only headers.
  target_compile_options(boxilies_core PUBLIC -idirafter${BOXILIES_HEADERS})
else()
  target_link_libraries(boxilies_core PRIVATE hwy::hwy)
endif()
# With this optimisation GCC copies every sum of bytes between registers, twice for each addition.
set_source_files_properties(agents/ops/row_ops_simd.cc PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-pre>)
