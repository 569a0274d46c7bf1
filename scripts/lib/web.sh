# shellcheck shell=bash
# The dashboard's formatter, linter and type checker. Building needs none of them.
# Needs common.sh and packages.sh.

readonly web_tools=scripts/web/node_modules/.bin

web_files() { project_files -name '*.js' -o -name '*.ts' -o -name '*.css' -o -name '*.html'; }

# From npm, because Debian's ESLint and TypeScript are too old for this JavaScript.
install_web_tools() {
  [[ scripts/web/package-lock.json -nt scripts/web/node_modules/.package-lock.json ]] || return 0
  command -v npm >/dev/null || install_packages npm
  npm ci --prefix scripts/web --ignore-scripts --no-audit --no-fund --loglevel error >/dev/null
}

prettier() { "$web_tools/prettier" --print-width 100 --log-level warn "$@"; }
