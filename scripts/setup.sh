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

# lock_setup FOLDER: two scripts started at once would otherwise install or build over each other.
lock_setup() {
  command -v flock >/dev/null || return 0
  exec 9>"$1.lock"
  flock -n 9 || { say "Waiting for another set-up or build to end..." && flock 9; }
}
unlock_setup() { exec 9>&-; }

conda_tool() { type -P micromamba || type -P mamba || type -P conda; }

# A .venv/ stays on the route that it was made by. BOXILIES_CUDA asks for PyPI's PyTorch, which has it.
uses_conda() {
  [[ -d $venv/conda-meta ]] || { [[ ! -e $venv && -z ${BOXILIES_CUDA-} ]] && conda_tool >/dev/null; }
}

needs_conda() {
  fail "$1. Put micromamba, mamba or conda on PATH (no root needed):
  https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
}

check_venv() {
  if [[ -e $unfinished ]]; then
    say "The last set-up was interrupted; starting it again."
    rm -rf "$venv" "$build"
    rm "$unfinished"
  elif [[ -e $venv && ! -d $venv/installed ]]; then
    fail "$venv was not made by these scripts. Move it away and run this again."
  elif [[ -n ${BOXILIES_CUDA-} ]] && uses_conda; then
    fail "BOXILIES_CUDA is set, but .venv/ has a PyTorch without CUDA. Delete it and run this again."
  fi
}

# install_list INSTALLER LIST: brings .venv/ up to date with a list of packages.
install_list() {
  local installer=$1 list=$2 stamp=$venv/installed/${2##*/}
  cmp -s "$list" "$stamp" && return
  say "Installing the packages of ${list#"$root"/} into .venv/ ..."
  touch "$unfinished"
  # The installers catch Ctrl-C and end as if they had failed.
  trap 'exit 130' INT
  if ("$installer" "$list") >&2 </dev/null 9>&-; then
    mkdir -p "$venv/installed"
    cp "$list" "$stamp"
    rm "$unfinished"
    trap - INT
  else
    # One that gives up, say without a network, leaves what was there. One that is killed may not.
    if (($? == 1)) && [[ -d $venv/installed ]]; then rm "$unfinished"; fi
    fail "the packages of ${list#"$root"/} could not be installed."
  fi
}

packages_in() { sed -n '/^dependencies:/,$s/^  - \([^ #]*\).*/\1/p' "$@" | tr -d '\r'; }

from_conda_forge() {
  local tool verb=install packages
  tool=$(conda_tool) || needs_conda ".venv/ was made by a conda tool, and none is here now"
  [[ -e $venv ]] || verb=create
  # The base list goes in every time, so that added tools can't change what it pins.
  read -r -d '' -a packages < <(packages_in "$root/environment.yml" && packages_in "$1") || true
  "$tool" "$verb" --yes --quiet --prefix "$venv" --override-channels --channel conda-forge \
    "${packages[@]}"
}

from_pypi() {
  if [[ ! -e $venv ]]; then
    { python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' && type -P c++ &&
      python3 -m venv "$venv"; } >/dev/null 2>&1 ||
      needs_conda "set-up needs a C++20 compiler and Python 3.11 or newer with its venv module and
its headers (on Debian: apt install g++ python3-dev python3-venv), or else a conda tool"
  fi
  in_venv python -m pip install --quiet --no-compile --root-user-action=ignore --requirement "$1"
}

# in_venv COMMAND...: runs with the tools of .venv/, whatever the caller has set up.
in_venv() {
  # pip compiles no module ahead, so Python must be free to keep those that it does compile.
  local unset=(-u PYTHONHOME -u PYTHONPATH -u PYTHONDONTWRITEBYTECODE)
  uses_conda && unset+=(-u CC -u CXX -u CFLAGS -u CXXFLAGS -u CPPFLAGS -u LDFLAGS)
  env "${unset[@]}" PYTHONNOUSERSITE=1 PATH="$venv/bin:$PATH" "$@"
}

# configure FOLDER [CMAKE ARGUMENT...]: does nothing if the folder is configured with these already.
configure() {
  local folder=$1 wanted route
  shift
  wanted="$root $*"
  [[ -e $folder/build.ninja && $(cat "$folder/configured" 2>/dev/null) == "$wanted" ]] && return
  rm -f "$folder/configured"
  route=(-DCMAKE_PREFIX_PATH="$venv" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
  uses_conda || route=(-DBOXILIES_TORCH_PACKAGE=ON)
  in_venv cmake -S "$root" -B "$folder" -G Ninja --fresh --log-level=WARNING \
    -DPython_EXECUTABLE="$venv/bin/python" "${route[@]}" "$@" >&2 </dev/null
  printf '%s' "$wanted" >"$folder/configured"
}

# The cores that this process may use: nproc knows its affinity, but not its cgroup's quota.
# An argument stands in for the root folder.
usable_cores() {
  local cores controllers group quota period
  cores=$(env -u OMP_NUM_THREADS nproc)
  while IFS=: read -r _ controllers group; do
    group=${1-}/sys/fs/cgroup/$controllers$group
    while [[ $group == "${1-}"/sys/fs/cgroup* ]]; do
      read -r quota period < <(cat "$group"/cpu.{max,cfs_quota_us,cfs_period_us} 2>/dev/null | xargs)
      if [[ $quota == [1-9]* ]] && ((quota < cores * period)); then
        cores=$(((quota + period - 1) / period))
      fi
      group=${group%/*}
    done
  done < <(cat "${1-}/proc/self/cgroup" 2>/dev/null)
  echo "$cores"
}

# build_targets FOLDER TARGET...: silent when there is nothing to build.
build_targets() {
  local folder=$1 jobs
  shift
  jobs=$(usable_cores "")
  in_venv ninja -C "$folder" -j "$jobs" "$@" </dev/null 9>&- |
    sed -u -e '/^ninja: \(no work\|Entering\)/d' -e '/Re-checking globbed/d' >&2
}

# scripts/tools/NAME.yml lists packages of conda-forge, and NAME.txt those of PyPI.
install_tools() {
  local lists=$root/scripts/tools/$1
  if uses_conda; then
    [[ ! -e $lists.yml ]] || install_list from_conda_forge "$lists.yml"
  elif [[ ! -e $lists.txt ]]; then
    needs_conda "the $1 tools come from conda-forge, and .venv/ was made without it. Delete .venv/"
  fi
  [[ ! -e $lists.txt ]] || install_list from_pypi "$lists.txt"
}

# conda_create FOLDER PACKAGE...
conda_create() {
  local tool
  tool=$(conda_tool) || needs_conda "${1#"$root"/} comes from conda-forge"
  "$tool" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" \
    >&2 </dev/null 9>&- || fail "${1#"$root"/} could not be installed."
}

# install_toolchain NAME: scripts/tools/NAME.yml into .venv.NAME/, apart from the native compilers.
install_toolchain() {
  local list=$root/scripts/tools/$1.yml folder=$root/.venv.$1 packages
  # The list is copied last, so an interrupted install starts again.
  cmp -s "$list" "$folder/installed.yml" && return
  say "Installing the packages of ${list#"$root"/} into .venv.$1/ ..."
  rm -rf "$folder" "${build:?}/$1"
  read -r -d '' -a packages < <(packages_in "$list") || true
  conda_create "$folder" "${packages[@]}"
  cp "$list" "$folder/installed.yml"
}

# install_from_debian NAME...: scripts/tools/NAME.apt lists what conda-forge lacks, each package
# with a program or file of its. Where all those are there, it needs neither Debian nor root.
install_from_debian() {
  local name package file missing=() as_root=()
  for name in "$@"; do
    while read -r package file; do
      [[ -f $file ]] || PATH=$PATH:/usr/sbin:/sbin type -P "$file" >/dev/null || missing+=("$package")
    done < <(grep -v '^#' "$root/scripts/tools/$name.apt")
  done
  ((${#missing[@]} > 0)) || return 0
  type -P apt-get >/dev/null || fail "install what Debian calls ${missing[*]}, and run this again."
  say "Installing ${missing[*]} from Debian's packages ..."
  ((EUID == 0)) || as_root=(sudo)
  { "${as_root[@]}" apt-get update -qq && "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}"; } >/dev/null 9>&- ||
    fail "${missing[*]} could not be installed."
}

link_product() {
  local folder
  [[ -L $venv/bin/boxilies ]] && return
  folder=$(in_venv python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
  echo ../../../../build/package >"$folder/boxilies.pth"
  ln -sf ../../build/bin/boxilies "$venv/bin/boxilies"
}

# install_all [TOOL LIST...]: the packages. It leaves the set-up locked.
install_all() {
  local name
  lock_setup "$venv"
  check_venv
  # A build folder holds the compiler and the libraries of the .venv/ that it was made with.
  [[ -e $venv ]] || rm -f "$build/configured"
  if uses_conda; then install_list from_conda_forge "$root/environment.yml"; else install_tools pip; fi
  for name in run "$@"; do install_tools "$name"; done
}

# set_up [TOOL LIST...]: the packages, then the product, reachable from .venv/bin/.
set_up() {
  local tests=OFF
  install_all "$@"
  [[ -e $venv/installed/test.txt ]] && tests=ON
  configure "$build" -DBOXILIES_TESTS=$tests
  build_targets "$build" product
  link_product
}
