#!/usr/bin/env bash
# An application that is already built picks up a new tuning result.
# shellcheck source=tests/package/sandbox.sh
source "$(dirname "$0")/sandbox.sh"

expect_match default clhone_example 96

clhone tune gemm:96x96x96 --trials 2 --no-hints --seed 1
expect_match exact clhone_example 96
tuned=$(clhone query gemm:96x96x96)
[[ $tuned == *"$(sed -n 's/^config: //p' example.out)"* ]] || fail "the example did not get the winner: $tuned"

expect_match shape clhone_example 100
