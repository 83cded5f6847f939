add_library(boxilies_export STATIC)
boxilies_sources(boxilies_export EXCLUDE "^c/")
target_link_libraries(boxilies_export PUBLIC boxilies_agents)
# It runs once a command, and optimising it would slow a first build.
target_compile_options(boxilies_export PRIVATE -O0)

# The sources of the exported library. They may use nothing but the standard library.
set(patterns
  agents/export/c/* agents/evaluator.h agents/ops/logit_ops.* agents/player.h agents/value.h
  agents/search/* agents/ops/int8_ops.h agents/network/mlp/encoding.* agents/network/mlp/kernel*
  agents/ops/matrix.h agents/ops/row_ops.* agents/network/weights.*
  env/base/bits.h env/base/error.h env/game/game.* env/game/game_spec.* env/game/notation.* env/game/placement.* env/base/quote.h
  env/base/random.h env/game/rules.* env/game/state.h env/game/stone.h env/game/symmetry.*)
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB exported CONFIGURE_DEPENDS ${patterns})
list(FILTER exported EXCLUDE REGEX "(_simd\\.cc|/search_(batch|player)\\.(h|cc))$")
boxilies_embed(boxilies_export c_library_files ${PROJECT_SOURCE_DIR} ${exported})

# Never built here, but so known to the linter and to editors.
add_library(boxilies_c_interface OBJECT EXCLUDE_FROM_ALL c/boxilies_bot.cc)
target_include_directories(boxilies_c_interface PRIVATE ${PROJECT_SOURCE_DIR})
