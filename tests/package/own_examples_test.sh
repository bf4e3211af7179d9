#!/usr/bin/env bash
# The examples of users' kernels are right on ragged sizes, in configs besides their defaults, and when they are split.
# shellcheck source=tests/package/sandbox.sh
source "$(dirname "$0")/sandbox.sh"

for problem in convolution/convolution.toml:131x67x5 reduction/reduction.toml:100003; do
  clhone tune "$source_folder/examples/$problem" --trials 4 --seed 1 | tee tune.out
  if grep -q failed tune.out; then fail "a config of $problem is wrong"; fi
  clhone bench "$source_folder/examples/$problem" --max-launch 1us
done
