add_library(boxilies_agents STATIC)
boxilies_sources(boxilies_agents EXCLUDE "^export/" APART evaluation/json.cc evaluation/text.cc)
# They run once a command, and optimising them would slow a first build.
set_source_files_properties(evaluation/json.cc evaluation/text.cc PROPERTIES COMPILE_OPTIONS -O0)
target_link_libraries(boxilies_agents PUBLIC boxilies_env PRIVATE hwy::hwy)
add_subdirectory(export)
