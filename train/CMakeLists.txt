add_library(boxilies_train STATIC)
boxilies_sources(boxilies_train EXCLUDE "^learner/")
# A loss that is written by hand needs no LibTorch. Here the sanitizers and the fuzzer reach it.
file(GLOB losses CONFIGURE_DEPENDS learner/*/loss.cc)
target_sources(boxilies_train PRIVATE ${losses})
target_link_libraries(boxilies_train PUBLIC boxilies_agents PRIVATE ${CMAKE_DL_LIBS})
if(BOXILIES_SANITIZE)
  target_compile_options(boxilies_train PRIVATE -O0)
endif()
include(report/assets.cmake)

if(BOXILIES_LEARNER)
  add_subdirectory(learner)
endif()
