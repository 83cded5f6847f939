# The two WebAssembly modules, which scripts/build-wasm builds. Of these sources the linker keeps
# only what is called, and that opens no file and starts no thread.
include(${CMAKE_CURRENT_LIST_DIR}/embed.cmake)
target_compile_options(boxilies_core PUBLIC
  -msimd128 -fwasm-exceptions -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)

add_library(readers OBJECT)
boxilies_compile(readers
  export/js/entry.cc
  agents/io/bot_file.cc agents/io/tensor_file.cc agents/io/spec.cc
  env/system/disk.cc env/io/text.cc env/io/unicode.cc
  env/io/board.cc env/io/document.cc env/io/document_builder.cc env/io/game_file.cc
  env/io/position_json.cc)
target_link_libraries(readers PUBLIC boxilies_core)
target_compile_definitions(readers PUBLIC FMT_HEADER_ONLY BOXILIES_VERSION="${PROJECT_VERSION}")
target_compile_options(readers PUBLIC -Os)
# Without Emscripten's JavaScript, so that they load alike everywhere. Linking above -O1 calls
# Binaryen, and conda-forge's is too old for its Emscripten.
target_link_options(readers PUBLIC -O1 -Wl,--strip-all -fwasm-exceptions --no-entry
  -sSTANDALONE_WASM -sEXPORTED_FUNCTIONS=_boxilies_input,_boxilies_answer
  -sALLOW_MEMORY_GROWTH -sINITIAL_HEAP=4MB -sSTACK_SIZE=1MB)

function(boxilies_wasm name)
  add_executable(${name})
  boxilies_compile(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES SUFFIX .wasm)
  target_link_libraries(${name} PRIVATE readers)
endfunction()

# Of the JavaScript export.
boxilies_wasm(boxilies export/js/module.cc export/shipped_file.cc)

# Of the offline page, which also judges designs and loads game files in YAML.
file(GLOB yaml_cpp ${BOXILIES_YAML_CPP}/src/*.cpp)
add_library(yaml_cpp STATIC ${yaml_cpp})
target_include_directories(yaml_cpp SYSTEM PUBLIC ${BOXILIES_YAML_CPP}/include)
target_compile_definitions(yaml_cpp PUBLIC YAML_CPP_STATIC_DEFINE)
target_compile_options(yaml_cpp PRIVATE -Os -w -fwasm-exceptions -ffile-prefix-map=${BOXILIES_YAML_CPP}/=)

boxilies_files(judging evaluate evaluate/*)
boxilies_wasm(engine ${judging}
  export/web/offline/engine.cc export/web/calls.cc export/web/catalogue.cc
  agents/io/names.cc env/system/process.cc env/system/thread_pool.cc
  env/io/presets.cc env/io/yaml.cc)
target_link_libraries(engine PRIVATE yaml_cpp)
file(GLOB presets CONFIGURE_DEPENDS configs/games/*.yaml)
boxilies_embed(engine preset_files ${PROJECT_SOURCE_DIR}/configs ${presets})
