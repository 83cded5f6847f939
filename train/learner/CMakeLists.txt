add_library(boxilies_torch OBJECT)
boxilies_sources(boxilies_torch EXCLUDE "/loss\\.cc$")
target_link_libraries(boxilies_torch PUBLIC boxilies_train libtorch)
# One header for each operator that is used, and not all of them.
target_compile_definitions(boxilies_torch PUBLIC AT_PER_OPERATOR_HEADERS)
# The time goes into LibTorch and the loss, which are compiled elsewhere.
target_compile_options(boxilies_torch PRIVATE -O1)

add_library(boxilies_learner MODULE)
target_link_libraries(boxilies_learner PRIVATE boxilies_torch)
set_target_properties(boxilies_learner PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(product boxilies_learner)
