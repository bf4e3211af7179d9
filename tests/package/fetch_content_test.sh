#!/usr/bin/env bash
# A project that fetches clhone gets the library, and nothing else.
# shellcheck source=tests/package/sandbox.sh
source "$(dirname "$0")/sandbox.sh"

# A repository of its own holds the files as they are now, committed or not.
mkdir repository
cp -r "$source_folder"/{CMakeLists.txt,cmake,db,examples,kernels,src,tests,tuner} repository
git -C repository init --quiet --initial-branch=main
git -C repository add .
git -C repository -c user.name=test -c user.email=test@localhost commit --quiet --message=Snapshot

build_example application -DCLHONE_GIT_URL="file://$sandbox/repository" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DCMAKE_BUILD_TYPE=
expect_match default application/clhone_example 64

grep -qx 'CMAKE_BUILD_TYPE:[A-Z]*=' application/CMakeCache.txt || fail "clhone chose the parent's build type"
own_command=$(grep '"command".*clhone_example.dir' application/compile_commands.json)
[[ ! $own_command =~ \ -(W|f|DCL_) ]] || fail "clhone's options reached the parent: $own_command"
if grep -E '^(GTest|CLI11|Boost)_DIR|^CPACK_' application/CMakeCache.txt; then
  fail "more than the library was configured"
fi
cmake --install application --prefix "$sandbox/installed"
[[ ! -e installed ]] || fail "clhone added to what the parent installs"
