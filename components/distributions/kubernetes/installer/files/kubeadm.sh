#!/bin/bash
# Goes ahead of the scripts that call kubeadm. Its whole output goes to LOG on the node, which is part of the node's
# evidence. A failed task shows only the error.
set -euo pipefail
: "${LOG:?}"
mkdir -p "$(dirname "$LOG")"

emulated=$(systemd-detect-virt | grep -x qemu || true)
# As for the guest's services: Go's threads and garbage collections cost an emulated processor much.
if [ -n "$emulated" ]; then export GOMAXPROCS=1 GOGC=300 GODEBUG=asyncpreemptoff=1; fi

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

run_kubeadm() {
  local errors status=0
  echo "--- kubeadm $*" >>"$LOG"
  errors=$(kubeadm "$@" 2>&1 >>"$LOG") || status=$?
  echo "$errors" >>"$LOG"
  [ "$status" != 0 ] || return 0
  fail "kubeadm $1 failed. All its output is in $LOG on this node." \
    "$(grep -vE '^[IW][0-9]{4} |\[WARNING |stack trace|^$' <<<"$errors" | tail -n 6 | cut -c 1-500)"
}

# kubeadm gives some requests only ten seconds, which a master that is busy with its start may well exceed.
# So a command that is safe to repeat gets five tries, if that is why it fails.
while_api_is_busy() {
  local said
  for _ in 1 2 3 4 5; do
    if said=$("$@" 2>&1); then return; fi
    [[ $said =~ Client.Timeout|timeout=10s|"request timed out"|"handshake timeout" ]] || break
  done
  fail "$said"
}
