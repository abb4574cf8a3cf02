#!/bin/bash
# Mounts DEVICE as Docker's folder, with the images that are already there.
set -euo pipefail
: "${DEVICE:?}" "${DOCKER_FOLDER:?}" "${INSTALLED:?}"

move_docker() {
  local label=okd-docker target=/run/okd-lab-docker-disk
  if [ -e "$INSTALLED" ] || mountpoint -q "$DOCKER_FOLDER"; then
    echo "Docker's storage on this node is in use, and cannot move to $DEVICE. Change it back, or rebuild the node." >&2
    return 1
  fi
  # A file system with our label is left from an attempt that was cut off.
  if blkid -p "$DEVICE" >/dev/null && [ "$(blkid -p -s LABEL -o value "$DEVICE")" != $label ]; then
    echo "$DEVICE is not blank, so Docker does not get it. Name another disk, or erase this one with wipefs." >&2
    return 1
  fi
  systemctl stop docker
  mkdir -p $target "$DOCKER_FOLDER"
  if mountpoint -q $target; then umount $target; fi
  # overlay2 needs ftype.
  mkfs.xfs -q -f -n ftype=1 -L $label "$DEVICE"
  mount "$DEVICE" $target
  cp -a "$DOCKER_FOLDER/." $target
  umount $target
  # Docker's option overlay2.size needs project quotas.
  sed -i "/^LABEL=$label /d" /etc/fstab
  echo "LABEL=$label $DOCKER_FOLDER xfs defaults,pquota 0 0" >>/etc/fstab
  mount -o pquota "$DEVICE" "$DOCKER_FOLDER"
}

findmnt -n -o SOURCE "$DOCKER_FOLDER" | grep -x "$DEVICE" >/dev/null || move_docker
