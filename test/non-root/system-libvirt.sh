#!/bin/bash
# Starts a libvirtd at the system's usual socket, in the tier's namespaces, with its files in FOLDER.
# QEMU runs as the distribution's own account. With no D-Bus here, the socket's group takes the place of polkit.
set -euo pipefail
folder=$1

mount -t sysfs sysfs /sys
for path in etc var/lib var/log var/cache; do
  mkdir -p "$folder/$path"
  mount --bind "$folder/$path" "/$path/libvirt"
done
printf '%s\n' remember_owner=0 'cgroup_controllers=[]' 'namespaces=[]' >/etc/libvirt/qemu.conf
printf '%s\n' 'auth_unix_rw="none"' 'unix_sock_group="libvirt"' 'unix_sock_rw_perms="0770"' >/etc/libvirt/libvirtd.conf
virtlogd --daemon
libvirtd --daemon
