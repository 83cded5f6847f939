add_library(boxilies_train STATIC)
boxilies_target(boxilies_train
  FOLDERS train train/cluster train/config train/custom train/loss train/loss/* train/replay
          train/report train/run train/self_play train/sweep
  USES boxilies_evaluate)
target_link_libraries(boxilies_train PRIVATE hwy::hwy ${CMAKE_DL_LIBS})
if(BOXILIES_SANITIZE)
  target_compile_options(boxilies_train PRIVATE -O0)
endif()
set(report ${CMAKE_CURRENT_SOURCE_DIR}/report)
boxilies_embed(boxilies_train report_assets ${report} ${report}/report.css)

if(NOT BOXILIES_LEARNER)
  return()
endif()

# `suffix` tells apart those for several releases of PyTorch.
function(boxilies_learner suffix)
  set(objects boxilies_torch${suffix})
  add_library(${objects} OBJECT)
  boxilies_target(${objects} FOLDERS train/learner train/learner/* USES boxilies_train)
  target_link_libraries(${objects} PUBLIC libtorch${suffix})
  # One header for each operator that is used, and not all of them.
  target_compile_definitions(${objects} PUBLIC AT_PER_OPERATOR_HEADERS)
  # The time goes into LibTorch and the loss, which are compiled elsewhere.
  target_compile_options(${objects} PRIVATE -O1)

  add_library(boxilies_learner${suffix} MODULE)
  target_link_libraries(boxilies_learner${suffix} PRIVATE ${objects})
  set_target_properties(boxilies_learner${suffix} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  add_dependencies(product boxilies_learner${suffix})
endfunction()

if(NOT SKBUILD)
  boxilies_learner("")
endif()
foreach(release IN LISTS BOXILIES_TORCH_RELEASES)
  boxilies_learner(-${release})
endforeach()
