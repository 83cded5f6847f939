# shellcheck shell=bash
# Shared by the scripts: makes .venv/ and builds. Everything it prints goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
venv=$root/.venv
build=$root/build
# Exists while packages are being installed, so an interrupted set-up is never taken for a whole one.
unfinished=$root/.venv.unfinished

say() { printf '%s\n' "$*" >&2; }
fail() {
  say "error: $*"
  exit 1
}

# Two scripts started at once would otherwise install or build over each other.
lock_setup() {
  command -v flock >/dev/null || return 0
  exec 9>"$root/.venv.lock"
  flock -n 9 || { say "Waiting for another set-up or build to end..." && flock 9; }
}
unlock_setup() { exec 9>&-; }

conda_tool() {
  type -P micromamba || type -P mamba || type -P conda ||
    fail "set-up needs micromamba, mamba or conda on PATH. Install one (no root needed):
  https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
}

packages_in() { sed -n '/^dependencies:/,$s/^  - \([^ #]*\).*/\1/p' "$@" | tr -d '\r'; }

# install_packages FILE: brings .venv/ up to date with a list of conda-forge packages.
install_packages() {
  local list=$1 stamp=$venv/installed/${1##*/} tool verb=install packages
  [[ ! -e $unfinished ]] && cmp -s "$list" "$stamp" && return
  tool=$(conda_tool)
  if [[ -e $unfinished ]]; then
    say "The last set-up was interrupted; starting it again."
    rm -rf "$venv" "$build"
  elif [[ -e $venv && ! -d $venv/conda-meta ]]; then
    fail "$venv was not made by these scripts. Move it away and run this again."
  fi
  [[ -e $venv ]] || verb=create
  say "Installing the packages of ${list#"$root"/} into .venv/ ..."
  # The base list goes in every time, so that added tools can't change what it pins.
  read -r -d '' -a packages < <(packages_in "$root/environment.yml" && packages_in "$list") || true
  touch "$unfinished"
  "$tool" "$verb" --yes --quiet --prefix "$venv" --override-channels --channel conda-forge \
    "${packages[@]}" >&2 </dev/null 9>&-
  mkdir -p "$venv/installed"
  cp "$list" "$stamp"
  rm "$unfinished"
}

# in_venv COMMAND...: runs with the tools of .venv/, whatever compiler the caller has set up.
in_venv() {
  env -u CC -u CXX -u CFLAGS -u CXXFLAGS -u CPPFLAGS -u LDFLAGS PATH="$venv/bin:$PATH" "$@"
}

# configure FOLDER [CMAKE ARGUMENT...]: does nothing if the folder is configured with these already.
configure() {
  local folder=$1 wanted
  shift
  wanted="$root $*"
  [[ -e $folder/build.ninja && $(cat "$folder/configured" 2>/dev/null) == "$wanted" ]] && return
  rm -f "$folder/configured"
  in_venv cmake -S "$root" -B "$folder" -G Ninja --fresh --log-level=WARNING \
    -DCMAKE_PREFIX_PATH="$venv" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "$@" >&2 </dev/null
  printf '%s' "$wanted" >"$folder/configured"
}

# build_targets FOLDER TARGET...: silent when there is nothing to build.
build_targets() {
  local folder=$1 jobs
  shift
  jobs=$(getconf _NPROCESSORS_ONLN)
  in_venv ninja -C "$folder" -j "$jobs" "$@" </dev/null 9>&- |
    sed -u -e '/^ninja: \(no work\|Entering\)/d' -e '/Re-checking globbed/d' >&2
}

# set_up [TOOL LIST...]: the packages, then the product, reachable from .venv/bin/.
set_up() {
  local list tests=OFF
  lock_setup
  install_packages "$root/environment.yml"
  for list in "$@"; do install_packages "$root/scripts/tools/$list.yml"; done
  [[ -e $venv/installed/test.yml ]] && tests=ON
  configure "$build" -DBOXILIES_TESTS=$tests
  build_targets "$build" product
  [[ -L $venv/bin/boxilies ]] || ln -sf ../../build/bin/boxilies "$venv/bin/boxilies"
}
