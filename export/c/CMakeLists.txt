# The build of an exported bot. README.md says how to use it in another project.
cmake_minimum_required(VERSION 3.16)
project(boxilies_bot VERSION "0.0.0" LANGUAGES C CXX)
include(CheckCXXCompilerFlag)
include(GNUInstallDirs)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cc)
add_library(boxilies_bot ${sources})
add_library(boxilies_bot::boxilies_bot ALIAS boxilies_bot)
target_include_directories(boxilies_bot INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(boxilies_bot PROPERTIES
  # In place of those of the host, which may have a Highway or an env/ of its own.
  INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR};${PROJECT_SOURCE_DIR}/src"
  CXX_STANDARD 20
  CXX_STANDARD_REQUIRED ON
  CXX_SCAN_FOR_MODULES OFF
  CXX_VISIBILITY_PRESET hidden
  POSITION_INDEPENDENT_CODE ON
  PUBLIC_HEADER boxilies_bot.h
  UNITY_BUILD ON
  UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(boxilies_bot SYSTEM PRIVATE third_party)
# Highway's files include themselves. And a bot that was trained again should build in a moment.
list(FILTER sources INCLUDE REGEX "(_simd|/highway|/bot_data)\\.cc$")
set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# These follow the host's flags, and so win over them. The library uses exceptions and infinities
# inside, and unoptimised it would be dozens of times as slow.
target_compile_options(boxilies_bot PRIVATE -O2 -fexceptions -fno-fast-math
  -Wno-missing-field-initializers)
# Under another name, its Highway can't clash with the host's.
target_compile_definitions(boxilies_bot PRIVATE NDEBUG HWY_STATIC_DEFINE hwy=boxilies_hwy)
check_cxx_compiler_flag(-mpopcnt BOXILIES_HAS_POPCNT)
if(BOXILIES_HAS_POPCNT)
  target_compile_options(boxilies_bot PRIVATE -mpopcnt)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # With this optimisation GCC copies every sum of bytes between registers.
  set_source_files_properties(src/agents/ops/row_ops_simd.cc PROPERTIES COMPILE_OPTIONS -fno-tree-pre)
  if(MINGW)
    # GCC doesn't align the stack for wide vectors there.
    target_compile_options(boxilies_bot PRIVATE -Wa,-muse-unaligned-vector-move)
  endif()
endif()

if(NOT BUILD_SHARED_LIBS)
  # For a host that links as C.
  set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
  target_link_libraries(boxilies_bot INTERFACE ${runtime})
elseif(WIN32)
  target_compile_definitions(boxilies_bot INTERFACE BOXILIES_SHARED)
  # One file to ship, under the name that C# looks for.
  target_link_options(boxilies_bot PRIVATE -static)
  set_target_properties(boxilies_bot PROPERTIES PREFIX "")
elseif(APPLE)
  target_link_options(boxilies_bot PRIVATE LINKER:-exported_symbol,_boxilies_*)
else()
  # The standard library's templates would be exported too.
  file(GENERATE OUTPUT exports.map CONTENT "{ global: boxilies_*; local: *; };\n")
  target_link_options(boxilies_bot PRIVATE "LINKER:--version-script=${PROJECT_BINARY_DIR}/exports.map")
endif()

if(NOT CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  # The host's warnings are for its own code.
  target_compile_options(boxilies_bot PRIVATE -w)
  return()
endif()

foreach(program example duel)
  add_executable(${program} ${program}.c)
  target_compile_features(${program} PRIVATE c_std_99)
  target_link_libraries(${program} PRIVATE boxilies_bot $<$<BOOL:${MINGW}>:-static>)
endforeach()

include(CMakePackageConfigHelpers)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/boxilies_bot)
install(TARGETS boxilies_bot EXPORT boxilies_bot)
install(EXPORT boxilies_bot FILE boxilies_bot-config.cmake NAMESPACE boxilies_bot:: DESTINATION ${package})
write_basic_package_version_file(boxilies_bot-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/boxilies_bot-config-version.cmake DESTINATION ${package})
install(FILES NOTICES.txt DESTINATION ${CMAKE_INSTALL_DOCDIR})
