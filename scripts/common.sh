# shellcheck shell=bash
# What the scripts share. Source it.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

announce() { printf '\n== %s\n' "$*" >&2; }

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# Installs what is missing from the given groups of packages.txt.
install_packages() {
  local group package packages missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt here; going on as if the packages in $root/scripts/packages.txt were installed." >&2
    return
  fi
  while read -r group packages; do
    [[ " $* " == *" $group "* ]] || continue
    for package in $packages; do
      [[ $(dpkg-query -Wf '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] || missing+=("$package")
    done
  done <"$root/scripts/packages.txt"
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "there is no sudo; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  announce "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2 || echo "Going on with the package lists that could be read." >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" >&2
}

# A virtual environment with python/requirements.txt, inside the build folder.
python_tools=$root/build/venv/bin

install_python_tools() {
  local wanted=$root/python/requirements.txt installed=$root/build/venv/requirements.txt
  install_packages python
  if cmp -s "$wanted" "$installed"; then return; fi
  announce "Installing Python packages into build/venv"
  python3 -m venv --clear "$root/build/venv"
  "$python_tools/pip" install --quiet --disable-pip-version-check --no-compile --requirement "$wanted" >&2
  cp "$wanted" "$installed"
}

# configure PRESET [CMAKE_OPTION...]
configure() { cmake -S "$root" --preset "$@" >/dev/null; }

# The same, with the Python package.
configure_with_python() {
  install_python_tools
  configure "$@" -DCLHONE_BUILD_PYTHON=ON -DPython_EXECUTABLE="$python_tools/python"
}

# build PRESET [TARGET...]
build() { (cd "$root" && cmake --build --preset "$1" --parallel "$jobs" ${2:+--target} "${@:2}" >&2); }

# The entries of a build folder's compile_commands.json, less the one for generated data.
compile_entries() { jq '.[] | select(.file | test("/embedded_files[.]cpp$|[.]f90$") | not)' "$1/compile_commands.json"; }
