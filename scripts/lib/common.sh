# shellcheck shell=bash
# What every job needs. Sourcing it moves to the top of the checkout.

caller_dir=$PWD
cd -P "$(dirname "${BASH_SOURCE[0]}")/../.." || exit

fail() {
  echo "dev: $*" >&2
  exit 1
}

# One compiler for each core, as far as memory allows: a Pi that swaps is slower than one that waits.
parallel_jobs() {
  local kib_per_job=1200000 available_kib cores jobs
  available_kib=$(awk '/^MemAvailable:/ { print $2 }' /proc/meminfo)
  cores=$(nproc)
  jobs=$((available_kib / kib_per_job))
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((jobs < 1 ? 1 : jobs > cores ? cores : jobs))}"
}

# Sets `paths` to the user's paths, made absolute; with none, to the whole checkout.
choose_paths() {
  local path absolute
  paths=()
  for path in "${@:-$PWD}"; do
    absolute=$(cd "$caller_dir" && realpath -qe -- "$path") || fail "there is no '$path'"
    [[ $absolute/ == "$PWD"/* ]] || fail "'$path' is outside the checkout"
    paths+=("$absolute")
  done
}

# Lists the project's own files under `paths` that match the given find expression.
project_files() {
  find "${paths[@]}" -type d \( -name '.*' ! -name .ci ! -samefile . -o -path "$PWD/build*" \
    -o -path "$PWD/dist" -o -path "$PWD/api/python/build" \
    -o -name node_modules -o -name __pycache__ \) -prune \
    -o -type f \( "$@" \) -print | sort -u
}

cpp_files() { project_files -name '*.cpp' -o -name '*.h' -o -name '*.c'; }
