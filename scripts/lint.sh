#!/usr/bin/env bash
# Runs every linter on the given paths, or on everything, and fails if any of them objects.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib/common.sh"
source scripts/lib/packages.sh
source scripts/lib/cmake.sh
source scripts/lib/tidy.sh
source scripts/lib/web.sh

failed=()
check() {
  echo "dev: $1"
  "${@:2}" || failed+=("$1")
}

shell_files() {
  project_files -name '*.sh'
  project_files ! -name '*.*' | xargs -r -d '\n' awk \
    'FNR == 1 { if (/^#!.*[\/ ](ba)?sh( |$)/) print FILENAME; nextfile }'
}

choose_paths "$@"
mapfile -t cpp < <(cpp_files)
mapfile -t shell < <(shell_files)
mapfile -t python < <(project_files -name '*.py')
mapfile -t python_source < <(project_files -name '*.py' ! -path "$PWD/tests/*")
mapfile -t web < <(web_files)

if ((${#shell[@]} > 0)); then
  install_packages shellcheck
  check shellcheck shellcheck --external-sources "${shell[@]}"
fi
# By full path, so that a virtual environment's versions do not stand in for Debian's.
if ((${#python[@]} > 0)); then
  install_packages flake8 mypy
  check flake8 /usr/bin/flake8 --max-line-length 100 "${python[@]}"
fi
if ((${#python_source[@]} > 0)); then
  # 3.9 is the oldest Python that the client package supports.
  check mypy env MYPYPATH=api/python /usr/bin/mypy --strict --python-version 3.9 \
    --cache-dir build-lint/mypy "${python_source[@]}"
fi
if ((${#web[@]} > 0)); then
  install_web_tools
  check prettier prettier --check "${web[@]}"
  check eslint "$web_tools/eslint" --config scripts/web/eslint.config.js --max-warnings 0 \
    api/web scripts/web
  check tsc "$web_tools/tsc" --project scripts/web
fi
if ((${#cpp[@]} > 0)); then
  install_for_tests "$clang_format" clang-tidy
  check clang-format "$clang_format" --dry-run --Werror "${cpp[@]}"
  check clang-tidy tidy "${cpp[@]}"
fi

((${#failed[@]} == 0)) || fail "lint failed: ${failed[*]}"
echo "dev: lint passed"
