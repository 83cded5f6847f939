# Apart from the commands, because what it times must be optimised.
add_library(boxilies_bench STATIC)
boxilies_target(boxilies_bench FOLDERS cli/bench USES boxilies_train)

# The Python module has the commands too, for a user's model.
add_library(boxilies_cli OBJECT)
boxilies_target(boxilies_cli FOLDERS cli cli/commands USES boxilies_bench boxilies_export
                WITHOUT "/main\\.cc$")
target_link_libraries(boxilies_cli PRIVATE CLI11::CLI11)
# It has a heavy header of its own.
set_property(SOURCE server.cc PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_options(boxilies_cli PRIVATE -O0)
# The interpreter for Ray's driver and for models, unless the variable of the same name gives another.
set(python python3)
if(BOXILIES_PYTHON AND NOT SKBUILD)
  set(python ${Python_EXECUTABLE})
endif()
target_compile_definitions(boxilies_cli PRIVATE BOXILIES_PYTHON="${python}")

add_executable(boxilies main.cc)
target_link_libraries(boxilies PRIVATE boxilies_cli)
boxilies_unoptimised(boxilies)
add_dependencies(product boxilies)

# The header-only target would also bring TLS and compression, which every command would then load.
if(HTTPLIB_IS_COMPILED)
  target_link_libraries(boxilies_cli PRIVATE httplib::httplib)
else()
  target_include_directories(boxilies_cli SYSTEM PRIVATE
    $<TARGET_PROPERTY:httplib::httplib,INTERFACE_INCLUDE_DIRECTORIES>)
endif()
