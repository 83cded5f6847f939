cmake_minimum_required(VERSION 3.25)
project(boxilies VERSION 0.1.0 LANGUAGES CXX)

option(BOXILIES_LEARNER "Build the LibTorch learner; without it all but training works" ON)
option(BOXILIES_PYTHON "Build the Python module" ON)
option(BOXILIES_TESTS "Build the tests" OFF)
option(BOXILIES_LARGE_UNITS "One unit for each library and one for the tests: quicker from nothing" OFF)
option(BOXILIES_TORCH_PACKAGE "Take LibTorch from the Python package torch, as a wheel does" OFF)

include(scripts/cmake/settings.cmake)
include(scripts/cmake/sanitizers.cmake)
include(scripts/cmake/dependencies.cmake)
include(scripts/cmake/layers.cmake)
include(scripts/cmake/embed.cmake)

# What running needs, without the tests.
add_custom_target(product)

add_subdirectory(env)
add_subdirectory(agents)
add_subdirectory(train)
add_subdirectory(cli)
if(BOXILIES_PYTHON)
  add_subdirectory(python)
endif()
if(BOXILIES_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
