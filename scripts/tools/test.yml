# What scripts/test adds to .venv/ from conda-forge; test.txt has the rest.
dependencies:
  - gtest
  - gmock
  - pytorch=2.13=cpu*
