add_library(boxilies_agents STATIC)
boxilies_sources(boxilies_agents EXCLUDE "^export/c/")
target_link_libraries(boxilies_agents PUBLIC boxilies_env PRIVATE hwy::hwy)
include(export/sources.cmake OPTIONAL)
