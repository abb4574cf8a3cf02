#!/bin/bash
set -euo pipefail

# Pods get their network from CNI. Docker's own would take 172.17.0.0/16, and its rules would drop forwarded packets.
# These are flags so that daemon.json stays free for registries.
echo 'DOCKER_OPTS="--bridge=none --iptables=false --live-restore"' >/etc/default/docker

systemctl enable --quiet docker
systemctl restart docker
