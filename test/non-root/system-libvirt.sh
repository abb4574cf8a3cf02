#!/bin/bash
# Starts a libvirtd at the system's usual socket, in the tier's namespaces, with its files under FOLDER.
# QEMU runs as the distribution's own account. With no D-Bus here, the socket's group takes the place of polkit.
set -euo pipefail
accounts=$1 folder=$1/libvirt

mount -t sysfs sysfs /sys
for path in etc var/lib var/log var/cache; do
  mkdir -p "$folder/$path"
  mount --bind "$folder/$path" "/$path/libvirt"
done
printf '%s\n' remember_owner=0 'cgroup_controllers=[]' 'namespaces=[]' >/etc/libvirt/qemu.conf
printf '%s\n' 'auth_unix_rw="none"' 'unix_sock_group="libvirt"' 'unix_sock_rw_perms="0770"' >/etc/libvirt/libvirtd.conf
mkdir /var/log/libvirt/qemu
virtlogd --daemon
# It looks each client up, so it gets the account files that as-user.sh has left in FOLDER.
# shellcheck disable=SC2016 # for the inner shell
unshare --mount bash -euc 'for file in passwd group; do mount --bind "$0/$file" "/etc/$file"; done; libvirtd --daemon' "$accounts"
