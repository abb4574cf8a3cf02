#!/bin/bash
# Runs a command as an ordinary member of the libvirt group, who exists only in a mount namespace of this command's.
# usage: as-user.sh FOLDER COMMAND...   FOLDER has the user's home, and gets the copies of the account files.
set -euo pipefail
folder=$1
shift
id=23456

if [ ! -e "$folder/passwd" ]; then
  cp /etc/passwd /etc/group "$folder"
  echo "tester:x:$id:$id::$folder/home:/bin/bash" >>"$folder/passwd"
  sed -i -E '/^libvirt:/ s/[^:]*$/tester/' "$folder/group"
  echo "tester:x:$id:" >>"$folder/group"
  # adduser gives every new user such a range.
  echo tester:900000:65536 | tee "$folder/subuid" >"$folder/subgid"
fi

# shellcheck disable=SC2016 # for the inner shell
exec unshare --mount bash -euc '
  for file in passwd group subuid subgid; do mount --bind "$0/$file" "/etc/$file"; done
  cd "$0/home/okd-lab"
  unset "${!OKD_LAB_@}" "${!XDG_@}" "${!PULUMI_@}" TMPDIR
  export HOME=$0/home USER=tester LOGNAME=tester PATH=/usr/local/bin:/usr/bin:/bin:$0/bin OKD_LAB_TOOLCHAIN=build
  umask 077
  exec setpriv --reuid tester --regid tester --init-groups "$@"' "$folder" "$@"
