#!/usr/bin/env bash
# Builds and runs the tests. Arguments go to ctest.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib/common.sh"
source scripts/lib/packages.sh
source scripts/lib/cmake.sh

install_for_tests "${browser_packages[@]}"
build -DMOTORD_TESTS=ON
exec ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
