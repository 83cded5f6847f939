# What scripts/build-wheel installs into .venv.wheel/. The system root sets the oldest glibc.
dependencies:
  - gxx_impl_linux-64=15
  - sysroot_linux-64=2.28
  - cli11
  - cpp-httplib
  - fmt
  - libhwy
  - nlohmann_json
  - yaml-cpp-static
