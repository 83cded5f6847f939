add_library(boxilies_agents STATIC)
# These only direct the work and word its results. Optimising them would slow a first build.
set(cold "^design/|/(graph|json|text)\\.cc$")
boxilies_sources(boxilies_agents EXCLUDE "^export/|${cold}")
target_link_libraries(boxilies_agents PUBLIC boxilies_env)

file(GLOB_RECURSE cold_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
list(FILTER cold_sources INCLUDE REGEX ${cold})
add_library(boxilies_agents_cold OBJECT)
boxilies_compile(boxilies_agents_cold ${cold_sources})
target_compile_options(boxilies_agents_cold PRIVATE -O0)
target_link_libraries(boxilies_agents_cold PRIVATE boxilies_env)
target_sources(boxilies_agents PRIVATE $<TARGET_OBJECTS:boxilies_agents_cold>)

set(bots ${PROJECT_SOURCE_DIR}/configs/bots)
boxilies_embed(boxilies_agents built_in_bots ${bots} ${bots}/master.safetensors)

add_subdirectory(export)
