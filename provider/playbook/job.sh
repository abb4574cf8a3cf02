#!/bin/bash
# Runs on the master. Starts playbooks so that they outlive the connection, and follows their output.
# All that is known of an attempt is in that output: the lines that start with === are for provider/diagnose/ansible-log.ts.
set -euo pipefail
: "${ACTION:?}" "${NAME:?}" "${FINGERPRINT?}" "${LOG:?}" "${INVENTORY_FOLDER:?}"
jobs=$INVENTORY_FOLDER/jobs
job=$jobs/$NAME@$FINGERPRINT

run_playbooks() {
  cd "${FOLDER:?}" || return
  # The installer's own config caches facts across runs, and checks no host key.
  export ANSIBLE_CONFIG=$PWD/ansible.cfg ANSIBLE_CACHE_PLUGIN=memory ANSIBLE_HOST_KEY_CHECKING=True
  export ANSIBLE_NOCOLOR=1 PYTHONUNBUFFERED=1
  LC_ALL=$(locale -a | grep -ixm1 -E '(C|en_US)\.utf-?8') && export LC_ALL
  # Ansible takes inventory_dir from this path, and so finds the user's files. Only one job at a time gets this far.
  ln -f "$job/inventory.yml" "$INVENTORY_FOLDER/running.yml" || return
  if [ -n "${SETTLE:-}" ]; then bash -c "$SETTLE"; fi
  while [ $# -gt 0 ]; do
    ansible-playbook -i "$INVENTORY_FOLDER/running.yml" "$1" || return
    shift
    if [ $# -gt 0 ]; then echo "=== playbooks $*"; fi
  done
}

attempt() {
  echo $$ >"$job/group"
  # One Ansible at a time. Attempts with other inputs are out of date once this one has its turn.
  exec 9>"$jobs/lock"
  flock 9
  find "$jobs" -maxdepth 1 -name "$NAME@*" ! -path "$job" -exec rm -rf {} +
  {
    echo "=== started $NAME at $(date -u +%FT%TZ)"
    echo "=== playbooks $*"
    # Ansible leaves SSH processes behind, which must not keep the locks. It prints a proxy's URL with its password.
    run_playbooks "$@" 8>&- 9>&-
    status=$?
    rm -f "$INVENTORY_FOLDER/running.yml"
    printf '\n=== exit %s\n' "$status"
  } 2>&1 | sed -uE 's#://[^/ "]+@#://[secret]@#g' | tee -a "$LOG" "$job/output" >/dev/null
}

start() {
  mkdir -p "$job" "$(dirname "$LOG")" ~/.ssh
  exec 8>"$job/running"
  flock -n 8 || return 0
  (
    umask 077
    printf %s "${PRIVATE_KEY:?}" >~/.ssh/id_ed25519
    echo "* ${HOST_KEY:?}" >~/.ssh/known_hosts
    printf %s "${INVENTORY:?}" >"$job/inventory.yml"
    echo "=== playbooks ${PLAYBOOKS[*]:?}" >"$job/output"
    touch "$LOG"
  )
  export jobs job NAME LOG FOLDER INVENTORY_FOLDER SETTLE
  setsid bash -c "$(declare -f run_playbooks attempt); attempt \"\$@\"" - "${PLAYBOOKS[@]}" </dev/null &>/dev/null &
  exec 8>&-
}

follow() {
  [ -e "$job/output" ] || return 0
  flock -s "$job/running" true &>/dev/null &
  tail -c +1 -s 0.5 -f --pid=$! "$job/output"
}

case $ACTION in
  start) start ;;
  follow) follow ;;
  stop) flock -n "$job/running" true || kill -KILL -- "-$(cat "$job/group")" ;;
  exists) if [ -e "$job/output" ]; then echo yes; fi ;;
  # Keeps the inventory for use by hand, and records which machines this playbook has seen.
  finish)
    mv "$job/inventory.yml" "$INVENTORY_FOLDER/$NAME.yml" 2>/dev/null || true
    echo "${MACHINES:-}" >"$jobs/$NAME.done"
    rm -rf "$job"
    sync
    ;;
  any) if [ -s "$LOG" ]; then echo yes; fi ;;
  seen) cat "$jobs/$NAME.done" 2>/dev/null || true ;;
esac
