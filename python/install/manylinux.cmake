# For scripts/build-wheel: all that is newer than manylinux allows is compiled in, and hidden.
add_compile_options(-ffunction-sections -fdata-sections -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
file(WRITE ${PROJECT_BINARY_DIR}/exports.map
  "{ global: PyInit__core; boxilies_learner_plugin; local: *; };\n")
add_link_options(-static-libstdc++
  LINKER:--gc-sections,--version-script=${PROJECT_BINARY_DIR}/exports.map)

find_path(HIGHWAY_FOLDER hwy/highway.h REQUIRED)
add_library(hwy STATIC export/c/highway.cc)
target_include_directories(hwy SYSTEM PUBLIC ${HIGHWAY_FOLDER})
target_compile_definitions(hwy PUBLIC HWY_STATIC_DEFINE)
add_library(hwy::hwy ALIAS hwy)

find_path(FMT_FOLDER fmt/format.h REQUIRED)
add_library(fmt INTERFACE)
target_compile_definitions(fmt INTERFACE FMT_HEADER_ONLY)
target_include_directories(fmt SYSTEM INTERFACE ${FMT_FOLDER})
add_library(fmt::fmt ALIAS fmt)
