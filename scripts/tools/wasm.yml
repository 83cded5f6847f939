# What scripts/build-wasm installs into .venv.wasm/.
dependencies:
  - emscripten=4.0.9
  - cmake
  - ninja
  - fmt
  - libhwy
  - nlohmann_json
