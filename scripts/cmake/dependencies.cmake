# Each library is taken from the system or CMAKE_PREFIX_PATH, else fetched at a pinned version.
include(FetchContent)

# boxilies_fetch(NAME GITHUB_REPOSITORY TAG SHA256 [OPTION=VALUE...])
function(boxilies_fetch name repository tag sha256)
  message(NOTICE "${name} was not found; fetching ${repository} ${tag}. To build without a network,"
                 " install the libraries first. On Debian: apt install pkg-config libcli11-dev"
                 " libcpp-httplib-dev libfmt-dev libhwy-dev libyaml-cpp-dev nlohmann-json3-dev")
  foreach(option IN LISTS ARGN)
    string(REPLACE "=" ";" option ${option})
    list(POP_FRONT option key)
    set(${key} ${option} CACHE INTERNAL "")
  endforeach()
  set(BUILD_SHARED_LIBS OFF)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
  FetchContent_Declare(${name} SYSTEM
    URL https://github.com/${repository}/archive/refs/tags/${tag}.tar.gz URL_HASH SHA256=${sha256})
  FetchContent_MakeAvailable(${name})
endfunction()

find_package(Threads REQUIRED)
# Part of the C library on Linux. conda brings its own.
find_package(Iconv REQUIRED)

find_package(CLI11 2.1 QUIET)
if(NOT CLI11_FOUND)
  boxilies_fetch(CLI11 CLIUtils/CLI11 v2.7.2
    46eef3101da70852ec7af026e09d485ccee81813331c8c6052d39344443b83da)
endif()

if(NOT TARGET fmt::fmt)
  find_package(fmt 9 QUIET)
endif()
if(NOT TARGET fmt::fmt)
  boxilies_fetch(fmt fmtlib/fmt 12.1.0
    ea7de4299689e12b6dddd392f9896f08fb0777ac7168897a244a6d6085043fea FMT_MODULE=OFF)
endif()

find_package(nlohmann_json 3.11 QUIET)
if(NOT nlohmann_json_FOUND)
  boxilies_fetch(nlohmann_json nlohmann/json v3.12.0
    4b92eb0c06d10683f7447ce9406cb97cd4b453be18d7279320f7b2f025c10187)
endif()

if(NOT TARGET hwy::hwy)
  find_package(hwy QUIET)
endif()
if(hwy_FOUND)
  get_target_property(HIGHWAY_FOLDER hwy::hwy INTERFACE_INCLUDE_DIRECTORIES)
elseif(NOT TARGET hwy::hwy)
  boxilies_fetch(hwy google/highway 1.4.0
    e72241ac9524bb653ae52ced768b508045d4438726a303f10181a38f764a453c
    HWY_ENABLE_CONTRIB=OFF HWY_ENABLE_EXAMPLES=OFF HWY_ENABLE_INSTALL=OFF HWY_ENABLE_TESTS=OFF)
  FetchContent_GetProperties(hwy SOURCE_DIR HIGHWAY_FOLDER)
endif()
if(NOT TARGET hwy::hwy)
  add_library(hwy::hwy ALIAS hwy)
endif()

find_package(yaml-cpp QUIET)
if(NOT yaml-cpp_FOUND)
  boxilies_fetch(yaml-cpp jbeder/yaml-cpp 0.8.0
    fbe74bbdcee21d656715688706da3c8becfd946d92cd44705cc6098bb23b3a16
    YAML_CPP_BUILD_TESTS=OFF YAML_CPP_BUILD_TOOLS=OFF YAML_CPP_FORMAT_SOURCE=OFF)
  # That release lacks an include which GCC 15 no longer brings along.
  target_compile_options(yaml-cpp PRIVATE "SHELL:-include cstdint")
endif()
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

find_package(httplib QUIET)
if(NOT httplib_FOUND)
  # Debian's is a compiled library that only pkg-config knows.
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(system_httplib QUIET IMPORTED_TARGET cpp-httplib)
  endif()
  if(system_httplib_FOUND)
    add_library(httplib::httplib ALIAS PkgConfig::system_httplib)
    set(HTTPLIB_IS_COMPILED ON)
  else()
    boxilies_fetch(httplib yhirose/cpp-httplib v0.43.2
      c2aba52598df7b2169a0510497fdd95c843421040b0997db82fefa22f9d50a5b HTTPLIB_INSTALL=OFF)
  endif()
endif()

if(BOXILIES_TESTS)
  find_package(GTest QUIET)
  if(NOT TARGET GTest::gmock)
    boxilies_fetch(GTest google/googletest v1.17.0
      65fab701d9829d38cb77c14acdc431d2108bfdbf8979e40eb8ae567edf10b27c INSTALL_GTEST=OFF)
  endif()
endif()

if(BOXILIES_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 2.12 REQUIRED CONFIG HINTS ${Python_SITELIB})
endif()

if(BOXILIES_LEARNER)
  include(${CMAKE_CURRENT_LIST_DIR}/libtorch.cmake)
endif()
