#!/bin/bash
# Exports EXPORT to the lab, or with ACTION=remove takes it away with all that is in it.
set -euo pipefail
: "${ACTION:?}" "${EXPORT:?}" "${RANGE:?}"
file=/etc/exports.d/okd-lab.exports

if [ "$ACTION" = remove ]; then
  rm -f $file
  exportfs -ra || true
  if [ -z "$(exportfs)" ]; then systemctl disable --quiet --now nfs-server || true; fi
  port close 2049
  rm -rf "$EXPORT"
  exit
fi

nfs_programs
mkdir -p "$EXPORT" /etc/exports.d
# With root squashed, images that chown their volume fail.
echo "$EXPORT $RANGE(rw,sync,no_subtree_check,no_root_squash)" >$file
systemctl enable --quiet --now nfs-server
exportfs -ra
port open 2049
