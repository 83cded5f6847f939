# boxilies.wasm: Core, and the readers of bot files and of games in JSON. scripts/build-wasm builds it.
add_executable(boxilies)
boxilies_compile(boxilies
  agents/export/js/module.cc agents/export/shipped_file.cc
  agents/network/bot_file.cc agents/network/tensor_file.cc agents/players/spec.cc
  env/base/disk.cc env/base/text.cc env/base/unicode.cc
  env/io/board.cc env/io/document.cc env/io/document_builder.cc env/io/game_file.cc
  env/io/position_json.cc)
set_target_properties(boxilies PROPERTIES SUFFIX .wasm)
target_link_libraries(boxilies PRIVATE boxilies_core)
target_compile_definitions(boxilies PRIVATE FMT_HEADER_ONLY BOXILIES_VERSION="${PROJECT_VERSION}")
target_compile_options(boxilies PRIVATE -Os)
target_compile_options(boxilies_core PUBLIC -msimd128 -fwasm-exceptions -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)

# Without Emscripten's JavaScript, so that it loads alike everywhere. Linking above -O1 calls Binaryen,
# and conda-forge's is too old for its Emscripten.
target_link_options(boxilies PRIVATE -O1 -Wl,--strip-all -fwasm-exceptions --no-entry -sSTANDALONE_WASM
  -sEXPORTED_FUNCTIONS=_boxilies_input,_boxilies_answer
  -sALLOW_MEMORY_GROWTH -sINITIAL_HEAP=4MB -sSTACK_SIZE=1MB)
