#!/usr/bin/env bash
# Reformats the C++ and the dashboard under the given paths, or all of it.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib/common.sh"
source scripts/lib/packages.sh
source scripts/lib/web.sh

choose_paths "$@"
install_packages "$clang_format"
cpp_files | xargs -r -d '\n' "$clang_format" -i
mapfile -t web < <(web_files)
if ((${#web[@]} > 0)); then
  install_web_tools
  prettier --write "${web[@]}"
fi
