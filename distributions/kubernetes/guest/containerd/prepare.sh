#!/bin/bash
set -euo pipefail
: "${PAUSE_IMAGE:?}"

mkdir -p /etc/containerd
cat >/etc/containerd/config.toml <<END
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$PAUSE_IMAGE"
registry.config_path = "/etc/containerd/certs.d"
cni.bin_dir = "/usr/lib/cni"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options.SystemdCgroup = true
END

systemctl enable --quiet containerd
systemctl restart containerd
