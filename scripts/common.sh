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

# configure PRESET [CMAKE_OPTION...]
configure() { cmake -S "$root" --preset "$@" >/dev/null; }

# build PRESET [TARGET...]
build() { (cd "$root" && cmake --build --preset "$1" --parallel "$jobs" ${2:+--target} "${@:2}" >&2); }

# The entries of a build folder's compile_commands.json, less the one for generated data.
compile_entries() { jq '.[] | select(.file | endswith("/embedded_files.cpp") | not)' "$1/compile_commands.json"; }
