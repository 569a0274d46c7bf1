#!/usr/bin/env bash
# Fuzzes each target in tests/fuzz/targets, or the named ones, for so many seconds of CPU time.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib/common.sh"
source scripts/lib/packages.sh
source scripts/lib/cmake.sh

seconds=600
if [[ ${1:-} =~ ^[1-9][0-9]*$ ]]; then
  seconds=$1
  shift
fi
mapfile -t known < <(basename -s .cpp tests/fuzz/targets/*.cpp)
names=("${@:-${known[@]}}")
for name in "${names[@]}"; do
  [[ " ${known[*]} " == *" $name "* ]] || fail "there is no fuzz target '$name'; choose from ${known[*]}"
done

flags=(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all
  '-fsanitize=fuzzer-no-link,address,undefined')
install_for_tests clang-19 libclang-rt-19-dev llvm-19
# One unit for each library, so that the JSON templates are instrumented as seldom as can be.
configure build-fuzz 0 -DMOTORD_TESTS=ON -DCMAKE_BUILD_TYPE=Fuzz -DCMAKE_CXX_COMPILER=clang++-19 \
  -DCMAKE_CXX_FLAGS="${flags[*]}"
cmake --build build-fuzz --parallel "$(parallel_jobs)" --target fuzzer

# Each target has a folder, whose corpus the next run goes on from.
fuzz() (
  local name=$1 cpu_s=$2 top=$PWD
  mkdir -p "build-fuzz/runs/$name" && cd "build-fuzz/runs/$name" || exit
  export MOTORD_FUZZ=$name ASAN_SYMBOLIZER_PATH=/usr/bin/llvm-symbolizer-19
  ulimit -S -t "$cpu_s"
  # The program limits each input's CPU time, in place of libFuzzer's limit on wall time.
  if "$top/build-fuzz/bin/fuzzer" corpus -dict=words.dict -max_len=4096 -timeout=0 \
    -malloc_limit_mb=256 -close_fd_mask=2 -print_final_stats=1 >log.txt 2>&1; then
    echo "dev: $name: nothing found in $(awk '/executed_units/ { print $2 }' log.txt) inputs"
  else
    grep -E 'FINDING|ERROR|runtime error|Test unit written' log.txt
    echo "dev: $name failed; see $PWD/log.txt" >&2
    exit 1
  fi
)
export -f fuzz
printf '%s\n' "${names[@]}" | xargs -P "$(parallel_jobs)" -I {} bash -c "fuzz {} $seconds" ||
  fail "fuzzing found something"
