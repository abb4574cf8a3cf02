#!/bin/bash
# Makes this machine's disk fit to be any machine's, and leaves it read-only for the plug to be pulled.
# A shutdown would write a new random seed and more logs.
set -euo pipefail
: "${RUNTIME:?}" "${ACCOUNT:?}"

systemctl stop "$RUNTIME"
# A deleted file's blocks would stay in the image, so keys and seeds are overwritten first.
private=(
  /etc/ssh/ssh_host_* /etc/docker/key.json /var/lib/cloud/{data,instances} /{root,home/"$ACCOUNT"}/.ssh
  /var/lib/{systemd/random-seed,systemd/credential.secret,random-seed,NetworkManager/secret_key}
)
find "${private[@]}" -type f -exec shred --iterations=0 --zero {} + 2>/dev/null || true
rm -rf "${private[@]}" /var/lib/cloud/{instance,sem/*} /var/log/journal/* /var/lib/dbus/machine-id \
  /var/lib/docker/engine-id /var/lib/containerd/*.introspection /etc/udev/rules.d/70-persistent-net.rules \
  /etc/network/interfaces.d/50-cloud-init
find /var/log -maxdepth 2 -type f \( -name 'cloud-init*' -o -name '[bw]tmp' -o -name lastlog -o -name messages \
  -o -name secure -o -name audit.log \) -exec truncate -s 0 {} +

# systemd has mounted the id over its file, or has written it there.
umount /etc/machine-id 2>/dev/null || true
: >/etc/machine-id
: >/etc/resolv.conf
echo localhost >/etc/hostname
sync
echo u >/proc/sysrq-trigger
until grep -qE '^[^ ]+ / [^ ]+ ro[, ]' /proc/mounts; do sleep 0.2; done
sync
