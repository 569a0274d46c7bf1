# shellcheck shell=bash disable=SC2154 # archive.sh sets the variables.
# Debian's arm64 PREEMPT_RT kernel, and the motor module built for it.

# dependency_of PACKAGE PATTERN
dependency_of() {
  guest_apt apt-cache "${kernel_suite[@]}" depends "$1" |
    awk -v pattern="$2" '$1 == "Depends:" && $2 ~ pattern && !found++ { print $2 }'
}

make_kernel() {
  local image headers kernel_suite=()
  # Debian 12's own kernel is 6.1; its backports have the 6.12 of Debian 13.
  [[ $codename != bookworm ]] || kernel_suite=(-t bookworm-backports)
  image=$(dependency_of linux-image-rt-arm64 ^linux-image)
  headers=$(dependency_of linux-headers-rt-arm64 ^linux-headers)
  mkdir "$1/debs" "$1/files"
  (cd "$1/debs" && guest_apt apt-get -qq "${kernel_suite[@]}" download "$image" "$headers" \
    "$(dependency_of "$headers" -common-rt)" "$(dependency_of "$headers" ^linux-kbuild):$host_arch") ||
    fail "could not download the real-time kernel"

  dpkg-deb --fsys-tarfile "$1"/debs/linux-image*.deb | tar -x -C "$1" --transform 's,.*/,,' \
    --wildcards '*/vmlinuz-*' '*/virtio_mmio.ko.xz'
  mv "$1"/vmlinuz-* "$1/vmlinuz"
  unpack "$1/files" "$1"/debs/linux-{headers,kbuild}*.deb
  sed -i "s, /usr/src/, $1/files/usr/src/," "$1"/files/usr/src/*-arm64/Makefile
  rm -r "$1/debs"
}

make_module() {
  cp tests/rig/module/* "$1"
  make --silent -C "$rig"/kernel/files/usr/src/*-arm64 M="$1" W=1 C=2 ARCH=arm64 \
    CROSS_COMPILE=aarch64-linux-gnu- CONFIG_DEBUG_INFO_BTF_MODULES= modules
}
