#!/usr/bin/env bash
# Tests the arm64 package on a real PREEMPT_RT kernel under QEMU. See docs/rig.md.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib/common.sh"
source scripts/lib/packages.sh
source scripts/rig/archive.sh
source scripts/rig/kernel.sh
source scripts/rig/guest.sh

readonly guest_timeout_s=1200

prepare_guest() {
  prepare_archive
  cached kernel "$codename $(digest scripts/rig/kernel.sh)"
  cached module "$(digest "$rig/kernel/key" tests/rig/module/*)"
  cached root "$codename $(digest scripts/rig/guest.sh tests/rig/boot/first_boot.sh)"
}

# run_guest NUMBER COUNT WORDS: the guest's clock counts instructions, one a nanosecond, so the
# host's speed and load change no measurement.
run_guest() {
  boot "$guest_timeout_s" "$rig/initramfs" "rig.share=$1/$2 rig.only=$3" -icount shift=0,sleep=off |
    sed -u 's/\r//g' | tee "$rig/guest$1.log" | sed -un 's/^rig: //p'
}

run_tests() {
  local guests guest log passed failed
  guests=$(parallel_jobs)
  rm -f "$rig"/guest*.log
  for ((guest = 0; guest < guests; guest++)); do run_guest "$guest" "$guests" "$1" & done
  wait
  passed=$(cat "$rig"/guest*.log | grep -c '^rig: pass' || true)
  failed=$(cat "$rig"/guest*.log | grep -c '^rig: FAIL' || true)
  for log in "$rig"/guest*.log; do
    grep -q '^the guest has finished' "$log" && continue
    echo "FAIL  a guest stopped early or took over $guest_timeout_s s; $log ends:"
    tail -n 20 "$log"
    failed=$((failed + 1))
  done
  echo "$passed passed, $failed failed"
  ((failed == 0))
}

package=
if [[ ${1-} == --package && $# -ge 2 ]]; then
  package=$(cd "$caller_dir" && realpath -qe -- "$2") || fail "there is no '$2'"
  shift 2
fi
[[ $* =~ ^[a-z0-9_.\ ]*$ ]] || fail "usage: ./dev rig [--package FILE] [PART_OF_A_TEST_NAME...]"
[[ $codename =~ ^(bookworm|trixie)$ ]] || fail "the rig needs Debian 12 or 13"

umask 022
install_packages binutils cpio debian-archive-keyring make qemu-system-arm sparse xz-utils
command -v aarch64-linux-gnu-gcc >/dev/null || install_packages gcc-aarch64-linux-gnu
mkdir -p "$rig"
exec {lock}<"$rig"
flock --nonblock "$lock" || fail "the rig is already running in this checkout"

# The first boot keeps only one core busy, so the package is built meanwhile.
prepare_guest &
trap wait EXIT
if [[ -z $package ]]; then
  release=$(cut -d. -f1 /etc/debian_version)
  scripts/package.sh arm64 "$release"
  package=$(echo "$PWD"/dist/motord_*"+deb${release}_arm64.deb")
fi
wait $!
cached dependencies "$(dpkg-deb --field "$package" Depends | digest "$rig/root/key" -)"
make_initramfs "$rig/initramfs"
run_tests "$(IFS=, && echo "$*")"
