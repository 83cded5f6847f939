# The target `libtorch`. It is linked directly, because find_package(Torch) fails on a CUDA build
# without a CUDA toolkit, even for code that compiles no kernel.
#
# A wheel links none, and loads that of the user's torch. It has a learner for each of
# BOXILIES_TORCH_RELEASES, which needs only the headers: those of the target libtorch-RELEASE.
function(boxilies_torch_headers target folder)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${folder} ${folder}/torch/csrc/api/include)
endfunction()

if(BOXILIES_MANYLINUX)
  foreach(release IN LISTS BOXILIES_TORCH_RELEASES)
    boxilies_torch_headers(libtorch-${release} ${BOXILIES_MANYLINUX}/torch-${release}/torch/include)
  endforeach()
  return()
endif()

if(SKBUILD OR BOXILIES_TORCH_PACKAGE)
  execute_process(
    COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/python/install/torch_dependency.py
    OUTPUT_VARIABLE torch_package OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  list(POP_FRONT torch_package torch_folder release)
  if(SKBUILD)
    set(BOXILIES_TORCH_RELEASES ${release})
    boxilies_torch_headers(libtorch-${release} ${torch_folder}/include)
    return()
  endif()
  list(PREPEND CMAKE_PREFIX_PATH ${torch_folder})
endif()
find_path(TORCH_INCLUDE_DIR ATen/ATen.h REQUIRED)
find_library(TORCH_CPU_LIBRARY torch_cpu REQUIRED)
find_library(TORCH_C10_LIBRARY c10 REQUIRED)
find_library(TORCH_LIBRARY torch REQUIRED)

boxilies_torch_headers(libtorch ${TORCH_INCLUDE_DIR})
# No symbol of libtorch itself is used, but loading it brings in the CUDA back end if there is one.
target_link_libraries(libtorch INTERFACE
  -Wl,--push-state,--no-as-needed ${TORCH_LIBRARY} -Wl,--pop-state
  ${TORCH_CPU_LIBRARY} ${TORCH_C10_LIBRARY})
