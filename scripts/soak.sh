#!/usr/bin/env bash
# Abuses an optimised, simulated motord for half an hour. Arguments go to tests/soak/run.py.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib/common.sh"
source scripts/lib/packages.sh
source scripts/lib/cmake.sh

install_for_build iproute2 python3
build -DMOTORD_TESTS=OFF

# Its own mounts for a disk to fill, and its own network so that nothing else can connect.
soak=(--mount --net env PYTHONPATH=tests/e2e /usr/bin/python3 -B tests/soak/run.py "$@")
if ((EUID != 0)) && unshare --map-root-user --mount --net true 2>/dev/null; then
  unshare --map-root-user "${soak[@]}"
else
  as_root unshare "${soak[@]}"
fi
