#!/usr/bin/env bash
# A folder includes only from its own layer and those below it.
set -euo pipefail
cd "$(dirname "$0")/../.."

# The lowest first.
layers=(db src/support src/expression src/device 'src/spec src/t1' 'src/launch src/lookup' src/check src/runtime src/host
  'src/api src/cblas' tuner/search 'tuner/space tuner/init' tuner/measure tuner/workers tuner/tune
  'tuner/export tuner/report' tuner/cli)

allowed=db
status=0
for layer in "${layers[@]}"; do
  allowed+="|${layer// /|}"
  read -ra folders <<<"$layer"
  if grep -rnE '#include "(db|src|tuner|tests)/' "${folders[@]}" | grep -vE "#include \"($allowed)/"; then status=1; fi
done
for folder in src/*/ tuner/*/; do
  if [[ ! ${folder%/} =~ ^($allowed|src/include)$ ]]; then
    echo "$folder is in no layer"
    status=1
  fi
done
exit "$status"
