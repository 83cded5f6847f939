# What scripts/lint adds to .venv/.
dependencies:
  - biome
  - clang-format=22
  - clang-tools=22  # The first to skip system headers, which makes it three times as fast.
  - clang-22  # For the compiler's own headers, which clang-tools leaves out.
  - mypy
  - ruff
  - shellcheck
  - typescript
