add_library(boxilies_python MODULE)
boxilies_target(boxilies_python FOLDERS python/bindings USES boxilies_cli)
# Headers only: pybind11's own targets add link-time optimisation, which triples the build time.
target_link_libraries(boxilies_python PRIVATE pybind11::headers Python::Module)
boxilies_unoptimised(boxilies_python)
# The learner is looked for beside the module.
set_target_properties(boxilies_python PROPERTIES
  OUTPUT_NAME _core PREFIX "" SUFFIX ".${Python_SOABI}.so"
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(product boxilies_python)

if(SKBUILD)
  include(install/wheel.cmake)
  return()
endif()

# In a checkout, package/ in the build folder is the package, made of links.
set(package ${PROJECT_BINARY_DIR}/package)
file(REMOVE_RECURSE ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  *.py boxilies/*.py boxilies/*/*.py boxilies/*.pyi boxilies/py.typed)
foreach(module IN LISTS modules)
  get_filename_component(folder ${package}/${module} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${package}/${module} SYMBOLIC)
endforeach()
set(extension _core.${Python_SOABI}.so)
file(CREATE_LINK ../../bin/${extension} ${package}/boxilies/${extension} SYMBOLIC)
