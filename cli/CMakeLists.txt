add_executable(boxilies)
boxilies_sources(boxilies EXCLUDE "^(bench|web)/" APART main.cc)
target_link_libraries(boxilies PRIVATE boxilies_train boxilies_export CLI11::CLI11)
boxilies_unoptimised(boxilies)
# The interpreter that runs Ray's driver, unless the variable of the same name gives another.
target_compile_definitions(boxilies PRIVATE
  BOXILIES_PYTHON="$<IF:$<BOOL:${BOXILIES_PYTHON}>,${Python_EXECUTABLE},python3>")
add_dependencies(product boxilies)

add_subdirectory(bench)
add_subdirectory(web)
