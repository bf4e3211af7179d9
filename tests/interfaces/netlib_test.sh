#!/usr/bin/env bash
# Netlib's level 2 and 3 testers, for Fortran and CBLAS, pass for one type's GEMM and GEMV on the device.
# Usage: netlib_test.sh BUILD_FOLDER s|d|c|z [usual|plain]
# shellcheck source=tests/package/sandbox.sh
source "$(dirname "$0")/../package/sandbox.sh"

type=$2
testers=$(dirname "$(compgen -G "/usr/lib/*/blas/xblat3s" | head -n 1)")
if [[ ! -x $testers/xblat3s ]]; then
  echo "Skipped: Netlib's testers (libblas-test) are not installed."
  exit 77
fi

# The testers' many tiny shapes make a CPU build up to a hundred kernels for each type. A GPU with work-groups of one
# item runs only the plain kernel, and has its arrays staged rather than lent.
if [[ ${3:-} == plain ]]; then export LAYER_DEVICE_TYPE=gpu LAYER_MAX_WORK_GROUP=1 LAYER_OWN_MEMORY=1; fi

# run_tester PROGRAM INPUT ROUTINE LAYOUTS
run_tester() {
  rm -f layer.log ./*.out
  # Every other routine is switched off. The host's BLAS is one that aborts, so each answer is the device's.
  sed -E "/^$3 /! s/^([A-Za-z0-9_]+ +)T( PUT F)/\\1F\\2/" "$testers/$2" >input
  CLHONE_OFFLOAD=always CLHONE_HOST_BLAS=$build_folder/tests/lib/libaborting_blas.so \
    OPENCL_LAYERS=$build_folder/tests/lib/libclhone_test_layer.so LAYER_LOG=layer.log \
    LD_LIBRARY_PATH=$testers LD_PRELOAD=$build_folder/lib/libclhone_cblas.so "$testers/$1" <input >printed.out 2>&1 ||
    fail "$1 ended with status $?: $(cat printed.out)"

  # The testers exit with 0 whatever they find.
  cat ./*.out >report
  grep -i "$3" report
  if grep -iE 'clhone|\*\*\*\*|fail|suspect' report; then fail "$1 found fault"; fi
  grep -qE "^ *$3 +PASSED THE TESTS OF ERROR-EXITS" report || fail "$1 did not pass the error exits"
  (($(grep -cE "^ *$3 +PASSED THE .*COMPUTATIONAL TESTS" report) == $4)) || fail "$1 did not pass the computations"
  local launches
  launches=$(grep -c ' launch ' layer.log)
  echo " $launches kernel launches"
  ((launches > 1000)) || fail "the device did not run the calls of $1"
}

run_tester "xblat2$type" "${type}blat2.in" "${type^^}GEMV" 1
run_tester "xblat3$type" "${type}blat3.in" "${type^^}GEMM" 1
run_tester "x${type}cblat2" "${type}in2" "cblas_${type}gemv" 2
run_tester "x${type}cblat3" "${type}in3" "cblas_${type}gemm" 2
