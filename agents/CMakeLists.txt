# All else of this layer is in Core.
add_library(boxilies_agents STATIC)
boxilies_target(boxilies_agents FOLDERS agents/io USES boxilies_env)
# It only reads names and moves bytes.
target_compile_options(boxilies_agents PRIVATE -O1)

set(bots ${PROJECT_SOURCE_DIR}/configs/bots)
boxilies_embed(boxilies_agents built_in_bots ${bots} ${bots}/master.safetensors)
