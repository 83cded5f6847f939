add_library(boxilies_env STATIC)
boxilies_target(boxilies_env FOLDERS env/io env/io/yaml env/system env/vector USES boxilies_core)
target_link_libraries(boxilies_env
  PUBLIC Threads::Threads fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE Iconv::Iconv yaml-cpp::yaml-cpp hwy::hwy)
target_compile_definitions(boxilies_env PUBLIC BOXILIES_VERSION="${PROJECT_VERSION}")

file(GLOB_RECURSE presets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.yaml)
boxilies_embed(boxilies_env preset_files ${PROJECT_SOURCE_DIR}/configs ${presets})
