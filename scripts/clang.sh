# shellcheck shell=bash
# Shared by the scripts that use Clang: its linter, its sanitizers and its fuzzer.
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# configure_for_clang FOLDER [CMAKE ARGUMENT...]
configure_for_clang() {
  install_all test lint
  unlock_setup
  # conda's GCC searches its own prefix without being told, and Clang doesn't.
  configure "$@" -DBOXILIES_TESTS=ON -DBOXILIES_LARGE_UNITS=ON -DCMAKE_BUILD_RPATH="$venv/lib" \
    -DCMAKE_CXX_COMPILER="$venv/bin/clang++-22" -DCMAKE_CXX_FLAGS="-isystem$venv/include"
}

# configure_sanitized FOLDER SANITIZERS: everything that needs neither LibTorch nor Python.
configure_sanitized() {
  configure_for_clang "$1" -DBOXILIES_SANITIZE="$2" -DBOXILIES_LEARNER=OFF -DBOXILIES_PYTHON=OFF \
    --no-warn-unused-cli
}
