#!/bin/bash
# Gives an invented host the accounts, folders and files that the installer expects of CentOS and its packages.
set -euo pipefail

mkdir -p /{tmp,run,root,home/centos,var/{tmp,log,lib,cache/yum}} /usr/local/bin /usr/lib/{systemd/system,tuned} \
  /etc/{yum.repos.d,sysconfig/network-scripts,pki/{tls,ca-trust/source/anchors},NetworkManager/{conf,dispatcher}.d} \
  /etc/{docker,containers,dnsmasq.d,haproxy,sysctl.d,logrotate.d,tuned,modules-load.d,systemd/system}
# The namespace has one user.
printf '%s\n' root:x:0:0::/root:/bin/bash centos:x:0:0::/home/centos:/bin/bash >/etc/passwd
printf '%s\n' root:x:0: centos:x:0: >/etc/group
rm -f /etc/{hosts,resolv.conf,fstab}
cp /shared/hosts /etc/hosts
touch /etc/{resolv.conf,fstab,multipath.conf,dnsmasq.conf,yum.conf,systemd/journald.conf} \
  /etc/sysconfig/{docker,docker-network,iptables,network-scripts/ifcfg-eth0} /etc/containers/registries.conf
cp /etc/ssl/openssl.cnf /etc/pki/tls/openssl.cnf
ln -sf bash /usr/bin/sh
ln -sf "$PYTHON" /usr/bin/python
