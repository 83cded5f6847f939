# What building and running need. scripts/tools/ lists what the tests and the linters add.
name: boxilies
channels:
  - conda-forge
dependencies:
  - c-compiler
  - cxx-compiler
  - ccache
  - cmake>=3.25
  - ninja
  - libtorch=2.13=cpu*
  - cli11
  - cpp-httplib
  - fmt
  - libhwy
  - libiconv
  - nlohmann_json
  - yaml-cpp
  - python=3.12
  - pybind11
  - numpy
  - pip
