#!/bin/bash
set -euo pipefail

# Pods get their network from CNI. Docker's own would take 172.17.0.0/16, and its rules would drop forwarded packets.
# These are flags so that daemon.json stays free for registries.
options='DOCKER_OPTS="--bridge=none --iptables=false --live-restore"'

# A prepared image has all this, and starts Docker as it boots.
if [ "$(cat /etc/default/docker)" != "$options" ] || ! systemctl start docker; then
  echo "$options" >/etc/default/docker
  systemctl restart docker
fi
[ -e /etc/systemd/system/multi-user.target.wants/docker.service ] || systemctl enable --quiet docker
