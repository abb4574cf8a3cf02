#!/bin/bash
# For a prepared image: a script from the first-boot disk takes the place of cloud-init and ifupdown, which take half of
# an emulated node's boot. Only in our own guest image is it known that they have nothing else to do.
set -euo pipefail
: "${SEED_SCRIPT:?}"
units=/etc/systemd/system

if [ -e /etc/cloud/cloud.cfg.d/90-lab.cfg ]; then
  cat >/usr/local/sbin/boot-from-seed <<END
#!/bin/sh
set -e
modprobe -a virtio_net isofs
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
After=systemd-remount-fs.service tune-for-emulation.service emulated.service
Before=sysinit.target
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh /usr/local/sbin/boot-from-seed
StandardError=journal+console
[Install]
WantedBy=sysinit.target
END
  mkdir -p $units-generators $units/sysinit.target.wants
  ln -sf ../boot-from-seed.service $units/sysinit.target.wants/
  ln -sf /dev/null $units-generators/cloud-init-generator
  for unit in networking ifup@ ifupdown-pre; do ln -sf /dev/null "$units/$unit.service"; done
fi
