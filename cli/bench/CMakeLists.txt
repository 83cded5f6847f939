# Apart from the commands, because what it times must be optimised.
add_library(boxilies_bench STATIC)
boxilies_sources(boxilies_bench)
target_link_libraries(boxilies_bench PUBLIC boxilies_train)
target_link_libraries(boxilies PRIVATE boxilies_bench)
