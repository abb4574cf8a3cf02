#!/bin/sh
# The whole start-up in a prepared image's initramfs. The usual one starts udev to find a disk whose name is known here.
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs -o mode=0755 udev /dev

# Under software emulation, address randomisation goes off before systemd starts, and not only after it.
read -r clocks </sys/devices/system/clocksource/clocksource0/available_clocksource
case $clocks in *kvm-clock*) ;; *) echo 0 >/proc/sys/kernel/randomize_va_space ;; esac

for module in /modules/*; do insmod "$module"; done
until [ -b /dev/vda1 ]; do sleep 0.1; done
mount -t ext4 /dev/vda1 /root
for folder in proc sys dev; do mount -o move /$folder /root/$folder; done
exec run-init /root /sbin/init
