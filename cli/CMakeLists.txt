# Apart from the commands, because what it times must be optimised.
add_library(boxilies_bench STATIC)
boxilies_target(boxilies_bench FOLDERS cli/bench USES boxilies_train)

add_executable(boxilies)
boxilies_target(boxilies FOLDERS cli cli/commands USES boxilies_bench boxilies_export)
target_link_libraries(boxilies PRIVATE CLI11::CLI11)
# It has a heavy header of its own.
set_property(SOURCE server.cc PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
boxilies_unoptimised(boxilies)
# The interpreter that runs Ray's driver, unless the variable of the same name gives another.
target_compile_definitions(boxilies PRIVATE
  BOXILIES_PYTHON="$<IF:$<BOOL:${BOXILIES_PYTHON}>,${Python_EXECUTABLE},python3>")
add_dependencies(product boxilies)

# The header-only target would also bring TLS and compression, which every command would then load.
if(HTTPLIB_IS_COMPILED)
  target_link_libraries(boxilies PRIVATE httplib::httplib)
else()
  target_include_directories(boxilies SYSTEM PRIVATE
    $<TARGET_PROPERTY:httplib::httplib,INTERFACE_INCLUDE_DIRECTORIES>)
endif()
