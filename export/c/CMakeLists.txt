# The build of an exported bot. In another project: add_subdirectory() this folder and link
# boxilies_bot. -DBUILD_SHARED_LIBS=ON makes a shared library.
cmake_minimum_required(VERSION 3.16)
project(boxilies_bot LANGUAGES C CXX)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cc)
add_library(boxilies_bot ${sources})
target_include_directories(boxilies_bot PUBLIC . PRIVATE src)
target_compile_features(boxilies_bot PRIVATE cxx_std_20)
set_target_properties(boxilies_bot PROPERTIES
  CXX_SCAN_FOR_MODULES OFF
  CXX_VISIBILITY_PRESET hidden
  POSITION_INDEPENDENT_CODE ON
  UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 0)
# So that a bot that was trained again builds in a moment.
set_source_files_properties(src/bot_data.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Without a build type the bot would be ten times as slow.
if(NOT MSVC)
  target_compile_options(boxilies_bot PRIVATE $<$<CONFIG:>:-O2>)
endif()

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  foreach(program example duel)
    add_executable(${program} ${program}.c)
    target_compile_features(${program} PRIVATE c_std_99)
    target_link_libraries(${program} PRIVATE boxilies_bot)
  endforeach()
endif()
