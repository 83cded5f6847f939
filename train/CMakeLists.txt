add_library(boxilies_train STATIC)
boxilies_sources(boxilies_train EXCLUDE "^learner/")
target_link_libraries(boxilies_train PUBLIC boxilies_agents PRIVATE ${CMAKE_DL_LIBS})
include(report/assets.cmake)

if(BOXILIES_LEARNER)
  add_subdirectory(learner)
endif()
