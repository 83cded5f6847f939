# boxilies.wasm, which scripts/build-wasm builds. Of these folders the linker keeps only what is
# called, and that opens no file and starts no thread.
include(${CMAKE_CURRENT_LIST_DIR}/embed.cmake)
target_compile_options(boxilies_core PUBLIC
  -msimd128 -fwasm-exceptions -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)

# No search runs through these, so they are made small.
set_source_files_properties(agents/engine/engine.cc agents/network/architecture.cc
  agents/network/mlp/network.cc agents/network/mlp/transfer.cc agents/network/mlp/views.cc
  env/game/notation.cc env/game/symmetry.cc
  PROPERTIES COMPILE_OPTIONS -Oz)

file(GLOB yaml_cpp ${BOXILIES_YAML_CPP}/src/*.cpp)
add_library(yaml_cpp STATIC ${yaml_cpp})
target_include_directories(yaml_cpp SYSTEM PUBLIC ${BOXILIES_YAML_CPP}/include)
target_compile_definitions(yaml_cpp PUBLIC YAML_CPP_STATIC_DEFINE)
target_compile_options(yaml_cpp PRIVATE -Oz -w -fwasm-exceptions -ffile-prefix-map=${BOXILIES_YAML_CPP}/=)

# The C library's iconv only ever converts Unicode here. Its tables for Chinese, Japanese and Korean
# would be a quarter of the zipped module, so it is built with empty ones.
enable_language(C)
set(libc ${EMSCRIPTEN_ROOT_PATH}/system/lib/libc)
configure_file(${libc}/musl/src/locale/iconv.c iconv/iconv.c COPYONLY)
foreach(table big5 gb18030 hkscs jis0208 ksc revjis)
  file(CONFIGURE OUTPUT iconv/${table}.h CONTENT "0\n")
endforeach()
add_library(iconv OBJECT ${PROJECT_BINARY_DIR}/iconv/iconv.c)
target_include_directories(iconv PRIVATE
  ${libc}/musl/src/internal ${libc}/musl/src/include ${libc}/musl/src/locale ${libc}/../pthread)
target_compile_options(iconv PRIVATE -Os -w)

# Each layer is a unit, as in the program. Core does the work, so these are made small.
function(boxilies_wasm_layer name)
  add_library(${name} OBJECT)
  boxilies_compile(${name} ${ARGN})
  target_link_libraries(${name} PUBLIC boxilies_core yaml_cpp)
  target_compile_definitions(${name} PUBLIC
    FMT_HEADER_ONLY FMT_OPTIMIZE_SIZE=2 BOXILIES_VERSION="${PROJECT_VERSION}")
  target_compile_options(${name} PRIVATE -Os)
endfunction()

boxilies_files(reading agents/io env/io env/io/yaml)
list(FILTER reading EXCLUDE REGEX "/outside_program\\.cc$")
boxilies_wasm_layer(readers ${reading} env/system/disk.cc env/system/process.cc env/system/thread_pool.cc)
file(GLOB presets CONFIGURE_DEPENDS configs/games/*.yaml)
boxilies_embed(readers preset_files ${PROJECT_SOURCE_DIR}/configs ${presets})
boxilies_files(judging evaluate evaluate/*)
boxilies_wasm_layer(judges ${judging})
target_compile_options(judges PRIVATE -Oz)
boxilies_files(calling export/wasm)
boxilies_wasm_layer(calls ${calling} export/shipped_file.cc export/web/calls.cc export/web/catalogue.cc)

add_executable(boxilies)
set_target_properties(boxilies PROPERTIES SUFFIX .wasm)
target_link_libraries(boxilies PRIVATE calls judges readers iconv)
# Without Emscripten's JavaScript, so that it loads alike everywhere. Linking above -O1 calls
# Binaryen, and conda-forge's is too old for its Emscripten. The linker keeps the first copy that it
# meets of an inline function, so Core's quick ones come first.
target_link_options(boxilies PRIVATE $<TARGET_OBJECTS:boxilies_core>
  -O1 -Wl,--strip-all -fwasm-exceptions --no-entry
  -sSTANDALONE_WASM -sEXPORTED_FUNCTIONS=_boxilies_input,_boxilies_answer
  -sALLOW_MEMORY_GROWTH -sINITIAL_HEAP=4MB -sSTACK_SIZE=1MB)
