#!/bin/bash
# Gives the kubelet the certificate and key in PEM. From then on it renews them itself.
set -euo pipefail
: "${KUBELET_CERTIFICATE:?}" "${PEM:?}"

umask 077
file=${KUBELET_CERTIFICATE%current.pem}$(date +%F-%H-%M-%S).pem
printf %s "$PEM" >"$file"
ln -sf "$file" "$KUBELET_CERTIFICATE"
sync
systemctl restart kubelet
