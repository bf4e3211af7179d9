#!/usr/bin/env bash
# Record, tune, export, package: another user of another machine then gets the tuned config.
# shellcheck source=tests/package/sandbox.sh
source "$(dirname "$0")/sandbox.sh"

CLHONE_RECORD=calls.txt expect_match default clhone_example 80
clhone tune --from calls.txt --trials 2
mkdir shipped
clhone db export shipped/tuning.db
rm -r "$XDG_DATA_HOME" "$XDG_CACHE_HOME"

cpack --config "$build_folder/CPackConfig.cmake" -B package
depends=$(dpkg-deb --field package/clhone_*.deb Depends)
for library in libsqlite3 libspdlog libopencl; do
  [[ $depends == *"$library"* ]] || fail "the package does not depend on $library: $depends"
done
dpkg-deb --extract package/clhone_*.deb prefix
build_example application -DCMAKE_PREFIX_PATH="$sandbox/prefix/usr"
[[ $(ldd application/clhone_example) == *"$sandbox/prefix/usr/"*libclhone* ]] || fail "another libclhone is in use"

mkdir customer
as_customer=(env -u XDG_DATA_HOME -u XDG_CACHE_HOME -u POCL_CACHE_DIR HOME="$sandbox/customer")
if ((EUID == 0)); then
  chown nobody customer
  as_customer+=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi
chmod -R a+rX .
chmod 0444 shipped/tuning.db
chmod 0555 shipped

expect_match default "${as_customer[@]}" application/clhone_example 80
expect_match exact "${as_customer[@]}" application/clhone_example 80 shipped/tuning.db
"${as_customer[@]}" prefix/usr/bin/clhone query gemm:80x80x80 --db shipped/tuning.db --json >query.json
grep '"match": "exact"' query.json || fail "the packaged command finds no exact match"

# Only a user who could write there can show that a reader leaves nothing beside the file.
chmod u+w shipped shipped/tuning.db
before=$(stat -c '%n %y' shipped shipped/tuning.db)
expect_match exact application/clhone_example 80 shipped/tuning.db
[[ $(stat -c '%n %y' shipped shipped/tuning.db) == "$before" ]] || fail "reading the export wrote to its folder"
[[ $(ls -A shipped) == tuning.db ]] || fail "there are side files: $(ls -A shipped)"
[[ ! -e customer/.local ]] || fail "the application created a database"

if ((EUID != 0)); then
  echo "SKIPPED: running as another user needs root. All else passed."
  exit 77
fi
