#!/usr/bin/env bash
# Follows docs/tutorial.md with the installed product: writes its listings, makes its edits, runs its commands, and looks
# for the lines that it shows, in which ... stands for any text.
# shellcheck source=tests/package/sandbox.sh
source "$(dirname "$0")/sandbox.sh"

cmake --install "$build_folder" --prefix "$sandbox/prefix" >/dev/null
PKG_CONFIG_PATH=$(find "$sandbox/prefix" -name pkgconfig)
export PKG_CONFIG_PATH PATH=$sandbox/prefix/bin:$PATH
LD_LIBRARY_PATH=$(pkg-config --variable=libdir clhone)
export LD_LIBRARY_PATH
# The tutorial's application takes the loader's default device.
if (($(clhone devices --json | grep -c '"index"') > 1)); then exit 77; fi
mkdir "my kernels"
cd "my kernels"

follow_console_line() {
  if [[ $1 == '$ '* ]]; then
    echo "$1"
    output=$(bash -c "${1#$ }" 2>&1 </dev/null) || [[ $output == *WRONG* ]] || fail "$output"
    echo "$output"
    ((++commands))
  else
    local pattern=${1//[/\\[}
    # shellcheck disable=SC2053  # It is a pattern.
    [[ $output == *${pattern//.../*}* ]] || fail "the output lacks: $1"
  fi
}

follow_diff_line() {
  if [[ $1 == -* ]]; then
    removed=${1#-}
    return
  fi
  local text
  text=$(<"$file")
  [[ $text == *"$removed"* ]] || fail "$file lacks: $removed"
  echo "${text/"$removed"/"${1#+}"}" >"$file"
}

kind='' file='' commands=0
while IFS= read -r line; do
  if [[ $line == '```'* ]]; then
    kind=${line#'```'} file=''
  elif [[ $kind == console ]]; then
    follow_console_line "$line"
  elif [[ -n $kind && -z $file ]]; then
    file=${line#* }
    [[ $kind == diff ]] || echo "$line" >"$file"
  elif [[ $kind == diff ]]; then
    follow_diff_line "$line"
  elif [[ -n $kind ]]; then
    echo "$line" >>"$file"
  fi
done <"$source_folder/docs/tutorial.md"
((commands > 0)) || fail "the tutorial has no commands"
