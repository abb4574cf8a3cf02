#!/bin/bash
# For a prepared image: takes out of the boot what a lab's VM has no use for, which is half of it under emulation.
# Only in our own guest image is it known that these parts have nothing else to do.
set -euo pipefail
: "${SEED_SCRIPT:?}" "${EARLY_INIT:?}"
units=/etc/systemd/system

# A script from the first-boot disk takes the place of cloud-init and ifupdown.
boot_from_seed() {
  cat >/usr/local/sbin/boot-from-seed <<END
#!/bin/sh
set -e
# The first-boot disk is the only one that is read-only.
for disk in /sys/block/vd*; do
  read -r readonly <"\$disk/ro"
  if [ "\$readonly" = 1 ]; then mount -t iso9660 -o ro,X-mount.mkdir=0700,mode=0400 "/dev/\${disk##*/}" /run/seed; fi
done
bash /run/seed/$SEED_SCRIPT
umount /run/seed
END
  cat >$units/boot-from-seed.service <<END
[Unit]
Description=Take the name, the address and the keys from the first-boot disk
DefaultDependencies=no
After=systemd-remount-fs.service tune-for-emulation.service
Before=sysinit.target
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh /usr/local/sbin/boot-from-seed
StandardError=journal+console
END
  mkdir -p $units-generators $units/sysinit.target.wants
  ln -sf ../boot-from-seed.service $units/sysinit.target.wants/
  ln -sf /dev/null $units-generators/cloud-init-generator
  for unit in networking ifup@ ifupdown-pre; do ln -sf /dev/null "$units/$unit.service"; done
}

# It loads the drivers of all the VM's devices. A kernel upgrade puts a usual initramfs in its place.
shrink_initramfs() {
  local root module number=10
  root=$(mktemp -d)
  mkdir -p "$root"/{bin,lib,modules,proc,sys,dev,root}
  cp /usr/lib/klibc/bin/{sh,mount,insmod,sleep,run-init} "$root/bin"
  cp /usr/lib/klibc-*.so "$root/lib"
  ln -s . "$root/usr"
  for module in $(modprobe --show-depends --all virtio_{pci,blk,net,rng} isofs button evdev | awk '/^insmod/ && !seen[$2]++ { print $2 }'); do
    cp "$module" "$root/modules/$((number++)).ko"
  done
  install /dev/stdin "$root/init" <<<"$EARLY_INIT"
  (cd "$root" && find . | cpio --quiet --create --format newc) >"$(readlink -f /initrd.img)"
  rm -r "$root"
  printf '%s\n' virtio_net isofs button evdev >/etc/modules-load.d/lab.conf
}

override() {
  mkdir -p "$units/$1.service.d"
  printf '%s\n' '[Service]' "${@:2}" >"$units/$1.service.d/quick-boot.conf"
}

if [ -e /etc/cloud/cloud.cfg.d/90-lab.cfg ]; then
  boot_from_seed
  shrink_initramfs
  # udev is told only of the disks, the serial port and the power button, and not of some hundred other devices.
  override systemd-udev-trigger ExecStart= \
    "ExecStart=-udevadm trigger --action=add --sysname-match=vd* --sysname-match=ttyS0 --sysname-match=event*"
  override ssh ExecStartPre=
  for unit in sysusers update-utmp{,-runlevel}; do ln -sf /dev/null "$units/systemd-$unit.service"; done
  # Every command over SSH would start several programs to compose a greeting.
  sed -i -E '/pam_(motd|mail)/d' /etc/pam.d/sshd
fi
