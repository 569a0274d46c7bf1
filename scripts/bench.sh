#!/usr/bin/env bash
# Runs the benchmarks and rewrites their figures in docs/benchmarks.md.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib/common.sh"
source scripts/lib/packages.sh
source scripts/lib/cmake.sh

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export MOTORD_BIN=$PWD/build/bin

peers() {
  install_packages redis-server rt-tests strace stress-ng valgrind
  # motord and cyclictest inherit these limits, which do not bind root.
  ((EUID == 0)) || sudo prlimit --pid "$BASHPID" --rtprio=49 --memlock=unlimited
  chrt --fifo 49 true || fail "real-time scheduling is not allowed here"
  /usr/bin/python3 tests/bench/run.py peers "$@"
}

timings() {
  install_packages "${browser_packages[@]}"
  /usr/bin/python3 tests/bench/run.py timings "$@"
}

controllers() {
  (($# == 0)) || fail "the controllers' benchmarks run only as a whole"
  build/bin/control_bench tracking "$scratch/gains"
  # No default was chosen by looking at these seeds.
  build/bin/control_bench random 1000 10001
  build/bin/control_bench endurance 24
}

# A section that has run whole replaces its figures in the page.
run_section() {
  local start="^<!-- Written by \.\/dev bench $1 -->\$"
  "$@" | tee "$scratch/results"
  (($# == 1)) || return 0
  printf '\n%s\n\n' "$(<"$scratch/results")" >"$scratch/spaced"
  sed -i -e "/$start/r $scratch/spaced" -e "/$start/,/^<!-- End -->\$/{/^<!--/!d}" docs/benchmarks.md
}

[[ ${1:-peers} =~ ^(peers|timings|controllers)$ ]] ||
  fail "the benchmarks are peers, timings and controllers; there is no '$1'"
install_for_tests sqlite3
configure build 8 -DMOTORD_TESTS=ON
cmake --build build --parallel "$(parallel_jobs)" --target motord motorctl bench_programs
if (($# > 0)); then
  run_section "$@"
else
  for section in peers timings controllers; do run_section "$section"; done
fi
