# shellcheck shell=bash
# Runs clang-tidy on one unity file for each target, because nearly all of its time goes on the
# library headers, which each file would otherwise parse again. Needs common.sh and cmake.sh.

# Prints "SOURCE<tab>UNIT" for each source file and the translation unit that compiles it.
sources_and_units() {
  local unit
  sed -nE 's/^ *"file": "(.*)",?$/\1/p' build-lint/compile_commands.json | while read -r unit; do
    if [[ $unit == */Unity/unity_* ]]; then
      awk -F '"' '/^#include/ { print $2 "\t" FILENAME }' "$unit"
    else
      printf '%s\t%s\n' "$unit" "$unit"
    fi
  done
}

# Prints the units of the sources whose path starts with $1, from the table $2.
units_under() { awk -F '\t' -v prefix="$1" 'index($1, prefix) == 1 { print $2 }' <<<"$2"; }

# Prints the units that cover the given files. A header goes with the sources nearest to it.
units_for() {
  local table file units
  table=$(sources_and_units)
  for file in "$@"; do
    # The rig's kernel module is checked by sparse as it is built.
    [[ $file != *.c ]] || continue
    units=$(units_under "$file" "$table")
    [[ -n $units || $file != *.cpp ]] || fail "no CMake target compiles $file, so it is not linted"
    while [[ -z $units && $file == "$PWD"/* ]]; do
      file=${file%/*}
      units=$(units_under "$file/" "$table")
    done
    echo "$units"
  done
}

tidy() {
  local units
  configure build-lint 0 -DMOTORD_TESTS=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON || return
  units=$(units_for "$@") || return
  [[ -n $units ]] || return 0
  # The longest first, so that the cores finish together. Without carets, clang does not print
  # its count of the warnings that it hid in library headers.
  sort -u <<<"$units" | xargs -d '\n' ls -S | xargs -d '\n' -n 1 -P "$(parallel_jobs)" \
    clang-tidy --quiet -p build-lint --extra-arg=-fno-caret-diagnostics
}
