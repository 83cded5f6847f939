add_library(boxilies_export STATIC)
boxilies_sources(boxilies_export EXCLUDE "^(c|js)/")
target_link_libraries(boxilies_export PUBLIC boxilies_agents)
# It runs once a command, and optimising it would slow a first build.
target_compile_options(boxilies_export PRIVATE -O0)

# The exported library is Core and its interface in C.
file(GLOB interface CONFIGURE_DEPENDS c/*)
boxilies_embed(boxilies_export c_library_files ${PROJECT_SOURCE_DIR} ${BOXILIES_PORTABLE_CORE} ${interface})

# The exported module is compiled already, so an export needs no toolchain.
file(GLOB module CONFIGURE_DEPENDS js/*)
list(FILTER module EXCLUDE REGEX "\\.(cc|h)$")
boxilies_embed(boxilies_export js_module_files ${CMAKE_CURRENT_SOURCE_DIR}/js ${module})

# Never built here, but so known to the linter and to editors.
add_library(boxilies_interfaces OBJECT EXCLUDE_FROM_ALL c/boxilies_bot.cc js/entry.cc js/module.cc)
target_link_libraries(boxilies_interfaces PRIVATE boxilies_env)
