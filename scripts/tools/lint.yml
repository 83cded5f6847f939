# What scripts/lint adds to .venv/.
dependencies:
  - clang-format=21
  - clang-tools=21
  - mypy
  - ruff
  - shellcheck
