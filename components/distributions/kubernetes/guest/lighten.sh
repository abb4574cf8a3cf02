#!/bin/bash
# Makes this node lighter under software emulation, now and at every boot. TUNE is the script that does most of it.
# None of this is in the guest image's recipe: a new recipe would need the network on a host that has only a bundle.
set -euo pipefail
: "${TUNE:?}"
units=/etc/systemd/system

# A prepared image has all this.
if [ "$(cat /usr/local/sbin/tune-for-emulation 2>/dev/null)" != "${TUNE%$'\n'}" ]; then
  cat >$units/tune-for-emulation.service <<END
[Unit]
ConditionVirtualization=qemu
DefaultDependencies=no
Before=sysinit.target systemd-udevd.service systemd-udev-trigger.service cloud-init-local.service
[Service]
Type=oneshot
ExecStart=/bin/sh /usr/local/sbin/tune-for-emulation
[Install]
WantedBy=sysinit.target
END
  systemctl enable --quiet --no-reload tune-for-emulation

  # Only in our own guest image is it known that these have nothing to do. Each would cost seconds at every boot.
  if [ -e /etc/cloud/cloud.cfg.d/90-lab.cfg ]; then
    systemctl mask --quiet --no-reload cloud-config.service modprobe@{configfs,dm_mod,drm,efi_pstore,fuse,loop}.service \
      systemd-{pstore,binfmt}.service dev-hugepages.mount sys-kernel-tracing.mount getty{-static,@tty1}.service fstrim.timer
    # cloud-init's last stage has no modules either. Its file tells the lab that the boot is over.
    mkdir -p $units/cloud-final.service.d
    printf '%s\n' '[Unit]' After=cloud-init.service '[Service]' ExecStart= 'ExecStart=touch /run/cloud-init/result.json' \
      >$units/cloud-final.service.d/lab.conf
  fi

  printf %s "$TUNE" >/usr/local/sbin/tune-for-emulation
  # Another kernel may lack one of its settings, which is no reason to stop.
  systemctl start tune-for-emulation || true
fi
