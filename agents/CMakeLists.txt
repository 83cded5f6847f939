add_library(boxilies_agents STATIC)
set(cold "^(design/.*|evaluation/(json|text))\\.cc$")
boxilies_sources(boxilies_agents EXCLUDE "^export/|${cold}")
target_link_libraries(boxilies_agents PUBLIC boxilies_env PRIVATE hwy::hwy)
# With this optimisation GCC copies every sum of bytes between registers, twice for each addition.
set_source_files_properties(ops/row_ops_simd.cc PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-pre>)

# These only direct the work and word its results. Optimising them would slow a first build.
file(GLOB_RECURSE cold_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
list(FILTER cold_sources INCLUDE REGEX ${cold})
add_library(boxilies_agents_cold OBJECT ${cold_sources})
set_target_properties(boxilies_agents_cold PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(boxilies_agents_cold PRIVATE -O0)
target_link_libraries(boxilies_agents_cold PRIVATE boxilies_env)
target_sources(boxilies_agents PRIVATE $<TARGET_OBJECTS:boxilies_agents_cold>)

add_subdirectory(export)
