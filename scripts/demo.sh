#!/usr/bin/env bash
# Starts motord on a simulated motor and shows it working.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib/common.sh"
source scripts/lib/packages.sh

install_packages netcat-openbsd
port=${MOTORD_DEMO_PORT:-7310}
state=$(mktemp -d)
motorctl() { build/bin/motorctl --port "$port" "$@"; }

exec {banner}< <(exec build/bin/motord --sim --port "$port" --state-dir "$state")
daemon=$!
finish() {
  kill "$daemon" 2>/dev/null || true
  wait "$daemon" || true
  rm -rf "$state"
}
trap finish EXIT
trap 'exit 0' INT TERM

read -r -u "$banner" line || fail "motord did not start. To use another port, set MOTORD_DEMO_PORT."
printf '\n%s\n' "$line"
# The banner's last line is about the dashboard.
while read -r -u "$banner" dashboard; do
  echo "$dashboard"
  [[ $dashboard != *dashboard* ]] || break
done
cat <&"$banner" &

for controller in pid rtnn; do
  printf '\nA step to 40 rpm and a reversal to -40 rpm, under %s:\n' "$controller"
  motorctl controller "$controller" >/dev/null
  motorctl run examples/step_and_reversal.json
done
echo
motorctl status

# Without --port, motorctl would go to the bench that it has been paired with.
option=" --port $port"
saved=${XDG_CONFIG_HOME:-${HOME:-}/.config}/motord/connection
if [[ $port == 7310 && ! -e $saved && -z ${MOTORD_CONNECTION:-} ]]; then option=; fi
cat <<TEXT

From another shell in this folder, try:

  export PATH=\$PWD/build/bin:\$PATH
  motorctl$option speed 40
  motorctl$option watch
  echo '{"jsonrpc":"2.0","id":1,"method":"status"}' | nc -N 127.0.0.1 $port
  motorctl$option config set sim.load_nm=2
  motorctl$option log > run.csv
  motorctl$option stop

TEXT
if [[ -t 0 && -t 1 ]]; then
  echo "$dashboard"
  echo "Ctrl-C ends the demo and discards its logs."
  wait "$daemon"
else
  echo "There is no terminal, so the demo ends here. 'build/bin/motord --sim' stays up."
fi
