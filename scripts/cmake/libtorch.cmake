# The target `libtorch`. It is linked directly, because find_package(Torch) fails on a CUDA build
# without a CUDA toolkit, even for code that compiles no kernel.
if(SKBUILD OR BOXILIES_TORCH_PACKAGE)
  execute_process(
    COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/python/install/torch_dependency.py
    OUTPUT_VARIABLE torch_package OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  list(POP_FRONT torch_package torch_folder TORCH_PACKAGE_VERSION)
  list(PREPEND CMAKE_PREFIX_PATH ${torch_folder})
endif()
find_path(TORCH_INCLUDE_DIR ATen/ATen.h REQUIRED)
find_library(TORCH_CPU_LIBRARY torch_cpu REQUIRED)
find_library(TORCH_C10_LIBRARY c10 REQUIRED)
find_library(TORCH_LIBRARY torch REQUIRED)

add_library(libtorch INTERFACE IMPORTED)
target_include_directories(libtorch INTERFACE
  ${TORCH_INCLUDE_DIR} ${TORCH_INCLUDE_DIR}/torch/csrc/api/include)
# No symbol of libtorch itself is used, but loading it brings in the CUDA back end if there is one.
target_link_libraries(libtorch INTERFACE
  -Wl,--push-state,--no-as-needed ${TORCH_LIBRARY} -Wl,--pop-state
  ${TORCH_CPU_LIBRARY} ${TORCH_C10_LIBRARY})
