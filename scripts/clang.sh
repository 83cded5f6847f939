# shellcheck shell=bash
# Shared by the scripts that build with Clang, whose sanitizers and fuzzer come with the linter.
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# configure_sanitized FOLDER SANITIZERS: everything that needs neither LibTorch nor Python.
configure_sanitized() {
  install_all test lint
  unlock_setup
  configure "$1" -DBOXILIES_SANITIZE="$2" -DBOXILIES_TESTS=ON -DBOXILIES_LEARNER=OFF \
    -DBOXILIES_PYTHON=OFF -DCMAKE_CXX_COMPILER="$venv/bin/clang++-22" \
    -DCMAKE_CXX_FLAGS="-isystem$venv/include" -DCMAKE_BUILD_RPATH="$venv/lib" --no-warn-unused-cli
}
