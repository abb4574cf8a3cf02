#!/bin/bash
# Does for a prepared Debian image what cloud-init does for any other. It runs early in every boot, and starts as few
# programs as it can.
set -euo pipefail
: "${FQDN:?}" "${ADDRESS:?}" "${GATEWAY:?}" "${ACCOUNT:?}" "${PUBLIC_KEY:?}" "${HOST_KEY:?}" "${HOST_PUBLIC_KEY:?}" "${FIRST_SCRIPT?}"

echo "$FQDN" >/etc/hostname
echo "$FQDN" >/proc/sys/kernel/hostname
ip -batch - <<END
link set lo up
address replace $ADDRESS broadcast + dev eth0
link set eth0 up
route replace default via $GATEWAY
END

if [ -n "$FIRST_SCRIPT" ]; then bash -c "$FIRST_SCRIPT"; fi

# The host's public key is written last, so a boot that is cut off does all this again.
if [ ! -s /etc/ssh/ssh_host_ed25519_key.pub ]; then
  install -d -m 700 -o "$ACCOUNT" -g "$ACCOUNT" "/home/$ACCOUNT/.ssh"
  install -m 600 -o "$ACCOUNT" -g "$ACCOUNT" /dev/stdin "/home/$ACCOUNT/.ssh/authorized_keys" <<<"$PUBLIC_KEY"
  (umask 077 && printf %s "$HOST_KEY" >/etc/ssh/ssh_host_ed25519_key)
  sync
  echo "$HOST_PUBLIC_KEY" >/etc/ssh/ssh_host_ed25519_key.pub
fi

# Sizes are in sectors. The partition starts after 1 MiB, and may end as far before the disk does.
if (($(</sys/block/vda/size) - $(</sys/block/vda/vda1/size) > 8192)); then
  : >/.growing
  sfdisk --quiet --no-reread --no-tell-kernel -N 1 /dev/vda <<<', +'
  partx --update /dev/vda
fi
if [ -e /.growing ]; then resize2fs /dev/vda1 && rm /.growing; fi

# This file tells the lab that the boot is over.
mkdir -p /run/cloud-init
: >/run/cloud-init/result.json
