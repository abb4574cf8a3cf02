#!/bin/bash
# Fails unless this node's first boot has made it the lab's own. A worker that has been rebuilt since lacks the file
# INSTALLED, and prints "fresh".
set -euo pipefail
: "${OWNER_FILE:?}" "${OWNER:?}" "${INSTALLED:?}"

if [ ! -e "$OWNER_FILE" ] || [ "$(<"$OWNER_FILE")" != "$OWNER" ]; then
  if [ -e "$INSTALLED" ]; then
    echo "Its first boot has not removed the packer's keys and passwords. Its journal says why: journalctl -b" >&2
    exit 1
  fi
  echo fresh
  exit
fi
