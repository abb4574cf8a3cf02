#!/bin/bash
# usage: confined.sh FOLDER HOST COMMAND...
# Runs a command on one of the invented hosts under FOLDER/hosts, with no network and no power over the real kernel.
# Each host has a root of its own, over this machine's /etc and /usr. Only FOLDER can be written to.
# The command sees the other hosts under /hosts, the checkout INSTALLER where the lab puts it, and READABLE's folders.
set -euo pipefail
if [ $$ != 1 ]; then exec unshare --mount --net --pid --ipc --uts --fork --kill-child "$0" "$@"; fi
folder=$1 here=$2
shift 2

lay_over() {
  local layer=$folder/layers/$name/${2//\//-}
  mkdir -p "$layer"/{upper,work} "$root$2"
  mount -t overlay overlay -o "lowerdir=$1,upperdir=$layer/upper,workdir=$layer/work" "$root$2"
}

lend() {
  mkdir -p "$root$2"
  mount --bind -o "$3" "$1" "$root$2"
}

for root in "$folder"/hosts/*; do
  name=${root##*/}
  mount --bind "$root" "$root"
  lay_over /etc /etc
  lay_over /usr /usr
  for top in bin sbin lib lib64; do ln -sfn "usr/$top" "$root/$top"; done
  mkdir -p "$root"/{dev/shm,proc}
  for device in null zero random urandom; do
    touch "$root/dev/$device"
    mount --bind "/dev/$device" "$root/dev/$device"
  done
  ln -sfn /proc/self/fd "$root/dev/fd"
  mount -t proc -o ro proc "$root/proc"
  lend "$folder/shared" /shared rw
  lend "$(dirname "$0")/stand-ins" /stand-ins ro
  while read -r path; do lend "$path" "$path" ro; done <<<"$READABLE"
  if [ "$name" = "$here" ]; then lay_over "$INSTALLER" /opt/okd-lab/installer; fi
done

root=$folder/hosts/$here
mkdir -p "$root/hosts"
mount --rbind "$folder/hosts" "$root/hosts"
exec unshare --user --map-root-user --root "$root" --wd /opt/okd-lab/installer "$@"
