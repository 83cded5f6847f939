# boxilies_sources(TARGET [EXCLUDE regex] [APART file...])
#
# Gives TARGET every .cc file in and below the current folder. Each folder is compiled as one unit,
# which parses its headers once and so cuts a first build to a third. Files named APART are compiled
# alone: those with a heavy header of their own, and Highway's, which include themselves.
# The linter and the sanitizers join the folders too, so a private name must be unique in its library.
function(boxilies_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCLUDE" "APART")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
  endif()
  foreach(source IN LISTS sources)
    if(NOT source IN_LIST arg_APART AND NOT source MATCHES "_simd\\.cc$")
      cmake_path(GET source PARENT_PATH folder)
      if(BOXILIES_LARGE_UNITS)
        set(folder "")
      endif()
      string(MAKE_C_IDENTIFIER "${target}_${folder}" group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
endfunction()
