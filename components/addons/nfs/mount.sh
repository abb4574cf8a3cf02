#!/bin/bash
# Goes ahead of the other NFS scripts.
: "${SERVER:?}" "${EXPORT:?}"

# The Debian image has them, and CentOS gets them here.
nfs_programs() {
  command -v mount.nfs >/dev/null || yum -y install nfs-utils >&2
}

# in_export COMMAND...: runs it in the mounted export. Status 32 is the mount's failure, whose message is printed.
in_export() {
  local folder said status=32
  folder=$(mktemp -d)
  # Otherwise a mount tries for minutes.
  if said=$(LC_ALL=C timeout 40 mount -t nfs -o retry=0,soft,nolock,timeo=100 "$SERVER:$EXPORT" "$folder" 2>&1); then
    (cd "$folder" && "$@")
    status=$?
    umount "$folder"
  else
    echo "${said:-the mount has timed out}"
  fi
  rmdir "$folder"
  return $status
}
