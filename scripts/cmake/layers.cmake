# A target is a list of folders, so a file's place says what it may include.

# boxilies_files(VARIABLE folder...)
#
# The C++ files that lie directly in these folders. `folder/*` stands for those in its subfolders.
function(boxilies_files variable)
  set(patterns)
  foreach(folder IN LISTS ARGN)
    list(APPEND patterns ${PROJECT_SOURCE_DIR}/${folder}/*.h ${PROJECT_SOURCE_DIR}/${folder}/*.cc)
  endforeach()
  file(GLOB files CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

# boxilies_compile(TARGET path...)
#
# The files are compiled as one unit, which parses their headers once and so makes a first build
# several times as quick. A private name must therefore be unique in its target. Highway's files
# include themselves, and are compiled alone.
function(boxilies_compile target)
  set(simd ${ARGN})
  list(FILTER simd INCLUDE REGEX "_simd\\.cc$")
  set_property(SOURCE ${simd} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${BOXILIES_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
endfunction()

# boxilies_target(TARGET FOLDERS folder... [COLD folder...] [USES target...] [WITHOUT regex])
#
# Compiles the folders into TARGET, but for the files that match WITHOUT. The build fails if a file
# includes from any folder but these and those of the targets that it USES. COLD folders only direct
# the work or word its results, and are not optimised: that would slow a first build.
function(boxilies_target target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "WITHOUT" "FOLDERS;COLD;USES")
  boxilies_files(files ${arg_FOLDERS})
  if(arg_WITHOUT)
    list(FILTER files EXCLUDE REGEX ${arg_WITHOUT})
  endif()
  boxilies_compile(${target} ${files})
  target_link_libraries(${target} PUBLIC ${arg_USES})

  if(arg_COLD)
    boxilies_files(cold ${arg_COLD})
    add_library(${target}_cold OBJECT)
    boxilies_compile(${target}_cold ${cold})
    target_compile_options(${target}_cold PRIVATE -O0)
    target_link_libraries(${target}_cold PRIVATE ${arg_USES})
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_cold>)
    list(APPEND files ${cold})
  endif()

  set(visible ${arg_FOLDERS} ${arg_COLD})
  foreach(used IN LISTS arg_USES)
    get_target_property(folders ${used} BOXILIES_VISIBLE_FOLDERS)
    list(APPEND visible ${folders})
  endforeach()
  set_target_properties(${target} PROPERTIES BOXILIES_VISIBLE_FOLDERS "${visible}")
  set(check ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_includes.cmake)
  add_custom_command(
    OUTPUT ${target}.includes
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${files}"
            "-DVISIBLE=${visible}" -P ${check}
    COMMAND ${CMAKE_COMMAND} -E touch ${target}.includes
    DEPENDS ${files} ${check}
    COMMENT "Checking what ${target} includes"
    VERBATIM)
  # A target of its own, or it would wait for all that TARGET links.
  add_custom_target(${target}_includes DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/${target}.includes)
  add_dependencies(${target} ${target}_includes)
endfunction()

# boxilies_unoptimised(TARGET)
#
# For a program or a module that only translates, where a quick build matters more than quick code.
# The linker keeps the first copy that it meets of an inline function, so the optimised ones come first.
function(boxilies_unoptimised target)
  target_compile_options(${target} PRIVATE -O0)
  target_link_options(${target} PRIVATE $<TARGET_OBJECTS:boxilies_core> $<TARGET_OBJECTS:boxilies_train>)
endfunction()
