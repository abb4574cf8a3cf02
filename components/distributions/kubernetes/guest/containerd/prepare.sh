#!/bin/bash
set -euo pipefail
: "${PAUSE_IMAGE:?}"

config=$(
  cat <<END
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$PAUSE_IMAGE"
registry.config_path = "/etc/containerd/certs.d"
cni.bin_dir = "/usr/lib/cni"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options.SystemdCgroup = true
END
)

# A prepared image has all this, and starts containerd as it boots.
if [ "$(cat /etc/containerd/config.toml 2>/dev/null)" != "$config" ] || ! systemctl start containerd; then
  mkdir -p /etc/containerd
  echo "$config" >/etc/containerd/config.toml
  systemctl restart containerd
fi
[ -e /etc/systemd/system/multi-user.target.wants/containerd.service ] || systemctl enable --quiet --no-reload containerd
