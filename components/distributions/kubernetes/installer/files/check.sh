#!/bin/bash
set -euo pipefail
fail() {
  echo "$1" >&2
  exit 1
}

[ "$(hostname)" = "$1" ] || fail "The host name is $(hostname), not $1."
[ -n "$(ip route show default)" ] || fail "There is no default route."
systemctl is-active --quiet "$2" || fail "$2 is not running."
