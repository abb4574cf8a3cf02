#!/bin/bash
# Follows packages.sh, and makes a host that the installer accepts, with Docker running for the preload.
set -euo pipefail
: "${DNSMASQ_FILE:?}" "${DNSMASQ:?}"

# Unless NetworkManager manages the interface, the node never gets its resolv.conf, and no check notices.
# https://github.com/openshift/openshift-ansible/issues/5349
device=$(ip route show default | awk '$1 == "default" { print $5; exit }')
ifcfg=/etc/sysconfig/network-scripts/ifcfg-$device
sed -i '/^NM_CONTROLLED=/d' "$ifcfg"
echo NM_CONTROLLED=yes >>"$ifcfg"
systemctl enable NetworkManager docker
systemctl start NetworkManager
nmcli connection reload
managed() { nmcli -t -f DEVICE,STATE device | grep -x "$device:connected" >/dev/null; }
for _ in $(seq 15); do managed || sleep 2; done
managed || nmcli connection up ifname "$device" || true
if ! managed; then
  echo "NetworkManager does not manage $device, and OKD's DNS needs that. See: nmcli device" >&2
  exit 1
fi

# Without this file Docker 1.13 cannot pull from Red Hat's registry: its CA is a dangling link.
mkdir -p /etc/rhsm/ca "$(dirname "$DNSMASQ_FILE")"
touch /etc/rhsm/ca/redhat-uep.pem
echo "$DNSMASQ" >"$DNSMASQ_FILE"
systemctl start docker
