#!/usr/bin/env bash
# Runs the tests under AddressSanitizer with UBSan, under ThreadSanitizer, or by default under each
# in turn. Further arguments go to ctest.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib/common.sh"
source scripts/lib/packages.sh
source scripts/lib/cmake.sh

declare -rA flags_of=(
  [address]="-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
  [thread]="-fsanitize=thread"
)
# UBSan opens a pipe to check a virtual call, so it objects to every one when descriptors run out.
declare -rA skipped_by=([address]=Tcp.RecoversFromRunningOutOfDescriptors [thread]="")

# Clang, because GCC's UBSan ignores log_path beside ASan. No NDEBUG, so Eigen checks its indices.
build_with() {
  configure "build-$1" 16 -DMOTORD_TESTS=ON -DCMAKE_CXX_COMPILER=clang++-19 \
    -DCMAKE_BUILD_TYPE=Sanitized \
    -DCMAKE_CXX_FLAGS_SANITIZED="-O1 -gline-tables-only -fno-omit-frame-pointer ${flags_of[$1]}"
  cmake --build "build-$1" --parallel "$(parallel_jobs)"
}

# Reports go to files, because no test sees the standard error of the guardian or of every daemon.
test_with() {
  local reports=$PWD/build-$1/reports status=0 options
  rm -rf "$reports"
  mkdir "$reports"
  options="log_path='$reports/report':external_symbolizer_path=/usr/bin/llvm-symbolizer-19"
  MOTORD_SANITIZER=$1 ASAN_OPTIONS=$options:detect_leaks=1 TSAN_OPTIONS=$options \
    UBSAN_OPTIONS=$options:print_stacktrace=1 ctest --test-dir "build-$1" --parallel "$(nproc)" \
    --output-on-failure --no-tests=error --exclude-regex "^${skipped_by[$1]}\$" "${@:2}" ||
    status=$?
  if compgen -G "$reports/*" >/dev/null; then
    cat "$reports"/* >&2
    fail "the $1 sanitizer's reports are above, and in $reports"
  fi
  return "$status"
}

sanitizers=(address thread)
if [[ ${1:--} != -* ]]; then
  [[ -v flags_of[$1] ]] || fail "there is no sanitizer called '$1'; choose address or thread"
  sanitizers=("$1")
  shift
fi
install_for_tests "${browser_packages[@]}" clang-19 libclang-rt-19-dev llvm-19
for sanitizer in "${sanitizers[@]}"; do
  build_with "$sanitizer"
  test_with "$sanitizer" "$@"
done
