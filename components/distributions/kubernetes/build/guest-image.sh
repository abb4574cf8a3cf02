#!/bin/bash
# Builds a self-booting Debian disk, with no mounts and no need for root.
# PACKAGES go into it, OVERLAY is copied over it, and PROGRAMS come from the conda prefix CONDA.
set -euo pipefail
: "${OUT:?}" "${OVERLAY:?}" "${CONDA:?}" "${PACKAGES:?}" "${PROGRAMS:?}" "${MIRROR_SCRIPT:?}"
umask 022

mkdir -p extra/usr/local/bin
cp -r "$OVERLAY/." extra/
for program in "${PROGRAMS[@]}"; do cp "$CONDA/bin/$program" extra/usr/local/bin/; done
chmod -R u=rwX,go=rX extra
tar -C extra --owner=0 --group=0 -cf extra.tar .

mapfile -t mirror < <(bash -c "$MIRROR_SCRIPT")
# shellcheck disable=SC2016 # mmdebstrap expands $1
mmdebstrap --quiet --variant=apt --architectures=amd64 --include="${PACKAGES[*]}" \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
  --dpkgopt='path-exclude=/usr/share/locale/*' \
  --essential-hook='mkdir -p "$1/etc/initramfs-tools/conf.d"' \
  --essential-hook='echo MODULES=list >"$1/etc/initramfs-tools/conf.d/lab"' \
  --customize-hook='tar-in extra.tar /' \
  --customize-hook='chroot "$1" bash /usr/local/sbin/finish-image' \
  bookworm root.tar "${mirror[@]}"

truncate -s 4G disk.raw
echo 'start=2048,type=83,bootable' | sfdisk --quiet disk.raw
mkdir root
fakeroot bash -euc '
  tar -C root --numeric-owner -xpf root.tar
  : >root/etc/resolv.conf
  echo localhost >root/etc/hostname
  mke2fs -q -t ext4 -L root -E offset=1048576 -d root disk.raw 4095M'
dd status=none conv=notrunc if=root/usr/lib/grub/i386-pc/boot.img of=disk.raw bs=440 count=1
dd status=none conv=notrunc if=root/boot/grub/core.img of=disk.raw bs=512 seek=1
qemu-img convert -f raw -O qcow2 disk.raw "$OUT/guest.qcow2"
