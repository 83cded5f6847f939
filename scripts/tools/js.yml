# What `scripts/test js` adds to .venv/.
dependencies:
  - nodejs
  - typescript
  - esbuild
