# boxilies_embed(TARGET FUNCTION BASE file...)
#
# Compiles files into TARGET as `std::span<const EmbeddedFile> boxilies::FUNCTION()`, each named by
# its path from BASE. The program then needs no data folder, wherever it is installed.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(boxilies_embed target function base)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cc)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} -DBASE=${base} "-DFILES=${ARGN}"
              -DOUTPUT=${output} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      COMMENT "Embedding ${function}"
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
    set_property(SOURCE ${output} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  endfunction()
  return()
endif()

foreach(path IN LISTS FILES)
  file(RELATIVE_PATH name ${BASE} ${path})
  file(SIZE ${path} size)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND entries "      {\"${name}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"env/io/embedded_file.h\"
namespace boxilies {
std::span<const EmbeddedFile> ${FUNCTION}() {
  static constexpr EmbeddedFile kFiles[] = {
${entries}  };
  return kFiles;
}
}  // namespace boxilies
")
