add_library(boxilies_export STATIC)
boxilies_target(boxilies_export
  FOLDERS export export/onnx export/onnx/* export/web
  USES boxilies_evaluate)
# It runs once a command, and optimising it would slow a first build.
target_compile_options(boxilies_export PRIVATE -O0)

# The exported library is Core, its interface in C, and the headers of this build's Highway.
file(GLOB_RECURSE interface CONFIGURE_DEPENDS c/*)
boxilies_embed(boxilies_export c_library_files ${PROJECT_SOURCE_DIR} ${BOXILIES_CORE_FILES} ${interface})
file(GLOB highway ${HIGHWAY_FOLDER}/hwy/*.h ${HIGHWAY_FOLDER}/hwy/ops/*.h
  ${HIGHWAY_FOLDER}/hwy/contrib/math/math-inl.h)
list(FILTER highway EXCLUDE REGEX "/(arm_sve|rvv|auto_tune|nanobenchmark|profiler|robust|stats|timer)[^/]*$")
boxilies_embed(boxilies_export highway_files ${HIGHWAY_FOLDER} ${highway})

# The WebAssembly is compiled already, so an export needs no toolchain.
file(GLOB_RECURSE module CONFIGURE_DEPENDS js/*)
boxilies_embed(boxilies_export js_module_files ${CMAKE_CURRENT_SOURCE_DIR}/js ${module})
file(GLOB page CONFIGURE_DEPENDS web/page/*.html web/page/*.css web/page/*.js web/page/*.svg)
boxilies_embed(boxilies_export page_files ${CMAKE_CURRENT_SOURCE_DIR}/web/page ${page})
file(GLOB offline CONFIGURE_DEPENDS web/offline/*.js)
boxilies_embed(boxilies_export offline_files ${CMAKE_CURRENT_SOURCE_DIR}/web/offline ${offline})

# The page carries the WebAssembly zipped, and without a date, so that every build writes the same.
set(wasm ${CMAKE_CURRENT_SOURCE_DIR}/js/boxilies.wasm)
set(zipped ${CMAKE_CURRENT_BINARY_DIR}/boxilies.wasm.gz)
add_custom_command(OUTPUT ${zipped} DEPENDS ${wasm} VERBATIM
  COMMAND gzip -9 -n < ${wasm} > ${zipped})
boxilies_embed(boxilies_export zipped_files ${CMAKE_CURRENT_BINARY_DIR} ${zipped})

# Never built here, but so known to the linter and to editors.
add_library(boxilies_interfaces OBJECT EXCLUDE_FROM_ALL c/boxilies_bot.cc c/highway.cc
  wasm/js_calls.cc wasm/module.cc)
target_link_libraries(boxilies_interfaces PRIVATE boxilies_export hwy::hwy)
