#!/bin/bash
# Turns the CentOS 7 cloud image into a host that the installer accepts, with Docker running for the preload.
set -euo pipefail
: "${NAMESERVER:?}" "${REPOSITORIES:?}" "${KEYS_FOLDER:?}" "${PACKAGES:?}" "${DNSMASQ_FILE:?}" "${DNSMASQ:?}"

yum_retrying() {
  for _ in 1 2; do
    yum -y "$@" && return
    yum clean expire-cache
    sleep 10
  done
  yum -y "$@"
}

# The image can carry its builder's name server. After the install the file belongs to OKD's dispatcher script.
grep -qs 99-origin-dns /etc/resolv.conf || echo "nameserver $NAMESERVER" >/etc/resolv.conf

# The stock mirrors are gone. Files are emptied and not removed, so that no package puts them back.
for file in /etc/yum.repos.d/CentOS-*.repo /etc/yum.repos.d/epel{,-testing}.repo; do
  [[ $file == *'*'* ]] || echo '# Replaced by okd-lab.repo' >"$file"
done
printf %s "$REPOSITORIES" >/etc/yum.repos.d/okd-lab.repo
rpm --import /etc/pki/rpm-gpg/RPM-GPG-KEY-CentOS-7 "$KEYS_FOLDER/openshift-ansible-CentOS-SIG-PaaS"

# EPEL's key comes in epel-release, so that package must come from extras.
yum_retrying --disablerepo='okd-lab-epel*' install ca-certificates epel-release
rpm --import /etc/pki/rpm-gpg/RPM-GPG-KEY-EPEL-7
# yum is content when only some of the names exist.
yum_retrying --setopt=skip_missing_names_on_install=False install "${PACKAGES[@]}"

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
