# What scripts/test adds to .venv/.
dependencies:
  - gtest
  - gmock
  - pytest
  - pytest-timeout
  - safetensors
