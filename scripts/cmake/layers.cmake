# boxilies_compile(TARGET path... [APART name...])
#
# The files are compiled as one unit, which parses their headers once and so makes a first build
# several times as quick. A private name must therefore be unique in its library. Files named APART
# are compiled alone: those with a heavy header of their own, and Highway's, which include themselves.
function(boxilies_compile target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "APART")
  set(simd ${arg_UNPARSED_ARGUMENTS})
  list(FILTER simd INCLUDE REGEX "_simd\\.cc$")
  set_property(SOURCE ${simd} ${arg_APART} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
endfunction()

# boxilies_sources(TARGET [EXCLUDE regex] [APART name...])
#
# The same for every .cc file in and below the current folder that is no part of Core.
function(boxilies_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCLUDE" "APART")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
  endif()
  list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  list(REMOVE_ITEM sources ${BOXILIES_CORE})
  boxilies_compile(${target} ${sources} APART ${arg_APART})
endfunction()

# boxilies_unoptimised(TARGET)
#
# For a program or a module that only translates, where a quick build matters more than quick code.
# The linker keeps the first copy that it meets of an inline function, so the optimised ones come first.
function(boxilies_unoptimised target)
  target_compile_options(${target} PRIVATE -O0)
  target_link_options(${target} PRIVATE $<TARGET_OBJECTS:boxilies_core> $<TARGET_OBJECTS:boxilies_train>)
endfunction()
