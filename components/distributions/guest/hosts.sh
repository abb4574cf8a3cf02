#!/bin/bash
# Makes the lab's block in /etc/hosts hold ENTRIES. The file is rewritten in place, which keeps its SELinux label.
set -euo pipefail
: "${ENTRIES:?}"

rest=$(sed '/^# okd-lab begin$/,/^# okd-lab end$/d' /etc/hosts)
printf '%s\n' "$rest" '# okd-lab begin' "${ENTRIES[@]}" '# okd-lab end' >/etc/hosts

# OKD's pods, the API server among them, ask the node's dnsmasq, which reads the file again only when told to.
if [ -e /etc/dnsmasq.d/origin-dns.conf ]; then systemctl kill --signal=HUP --kill-who=main dnsmasq || true; fi
