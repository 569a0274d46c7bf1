# shellcheck shell=bash
# Installs missing Debian packages. Needs common.sh.

readonly build_packages=(
  g++ cmake ninja-build pkgconf
  libboost-dev libcli11-dev libeigen3-dev libfmt-dev libsqlite3-dev libssl-dev libsystemd-dev
  libtomlplusplus-dev libzstd-dev nlohmann-json3-dev libjs-dygraphs
)
readonly test_packages=(
  git iproute2 libgmock-dev libgtest-dev librapidcheck-dev netcat-openbsd
  python3 python3-pandas python3-scipy python3-pip python3-setuptools python3-wheel
)
# shellcheck disable=SC2034 # For the jobs that source this file.
readonly browser_packages=(chromium chromium-driver fonts-dejavu-core python3-selenium)
readonly backports_list=/etc/apt/sources.list.d/motord-backports.list
# Versions lay code out differently, and both Debian 12 and 13 have this one.
# shellcheck disable=SC2034 # For the jobs that source this file.
readonly clang_format=clang-format-19

# Ends the job unless it can install what the arguments name.
require_apt() {
  command -v apt-get >/dev/null ||
    fail "this is not Debian or Raspberry Pi OS; install the equivalents of these and run cmake: $*"
  ((EUID == 0)) || command -v sudo >/dev/null ||
    fail "these packages are missing: $*. There is no sudo, so run this job once as root."
  echo "dev: installing $*" >&2
  as_root true || fail "sudo refused, so these packages are still missing: $*"
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_update() {
  # One broken third-party source should not stop us; the install says if it mattered.
  as_root apt-get -qq update || echo "dev: some package lists could not be updated" >&2
}

apt_install() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
    install --no-install-recommends "$@" >/dev/null || fail "apt could not install: $*"
}

install_packages() {
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  require_apt "${missing[@]}"
  apt_update
  apt_install "${missing[@]}"
}

# The address from which this machine gets a Debian release, if it does.
archive_of() {
  # shellcheck disable=SC2016 # apt expands these fields.
  apt-get indextargets --format '$(ORIGIN) $(REPO_URI)' "Codename: $1" 'Component: main' |
    awk '/^Debian / && !found++ { sub("/$", "", $NF); print $NF }'
}

add_backports() {
  local archive
  archive=$(archive_of bookworm)
  [[ -n $archive ]] || fail "libgpiod 2 comes from bookworm-backports, but apt has no Debian" \
    "archive to take it from. Use 64-bit Raspberry Pi OS, or a release based on Debian 13."
  echo "dev: adding bookworm-backports in $backports_list" >&2
  echo "deb $archive bookworm-backports main" | as_root tee "$backports_list" >/dev/null
  as_root chmod 644 "$backports_list"
  apt_update
}

# Debian 12's own libgpiod is 1.6, which loses edges silently.
install_libgpiod() {
  if pkgconf --atleast-version=2 libgpiod; then return; fi
  require_apt libgpiod-dev
  apt_update
  if grep -qx VERSION_CODENAME=bookworm /etc/os-release; then
    [[ -n $(archive_of bookworm-backports) ]] || add_backports
    apt_install -t bookworm-backports libgpiod-dev
  else
    apt_install libgpiod-dev
  fi
}

# Installs what the programs need to build, and any packages given besides.
install_for_build() {
  install_packages "${build_packages[@]}" "$@"
  install_libgpiod
}

install_for_tests() { install_for_build "${test_packages[@]}" "$@"; }
