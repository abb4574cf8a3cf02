#!/bin/bash
# Prints what a diagnosis needs of a node, and changes nothing. With SINCE, a time, older log lines are left out.
: "${NODE:?}" "${UNITS:?}" "${SINCE?}"
start=$(date -d "${SINCE:-@0}" +%s)
since=(--no-pager --quiet --boot --since "$(date -d "@$start" '+%F %T')")

# show TITLE COMMAND...
show() {
  echo "=== $NODE: $1"
  timeout 20 "${@:2}" 2>&1 | tail -n 300 | cut -c 1-2000
}

show "host name" hostname -f
show time date -u
show /etc/hosts cat /etc/hosts
show /etc/resolv.conf cat /etc/resolv.conf
show routes ip -4 route
show disks df -h / /var
show memory free -m
show kernel journalctl "${since[@]}" --dmesg --priority=warning
for unit in "${UNITS[@]}"; do show "journal of $unit" journalctl "${since[@]}" --unit "$unit"; done
