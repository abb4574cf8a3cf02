#!/bin/bash
# Takes kubeadm's config on standard input. An init that did not finish starts again from nothing.
set -euo pipefail
config=/etc/kubernetes/kubeadm.yml
export KUBECONFIG=/etc/kubernetes/admin.conf
cat >"$config"

if [ ! -e /etc/kubernetes/initialised ]; then
  if [ -d /etc/kubernetes/pki ]; then kubeadm reset --force; fi
  mkdir -p /etc/kubernetes/patches
  # An emulated guest answers probes too late, and its control plane would be killed over and over.
  if [ "$(systemd-detect-virt)" = qemu ]; then
    for name in etcd kube-apiserver kube-controller-manager kube-scheduler; do
      echo "spec: {containers: [{name: $name, livenessProbe: null, readinessProbe: null, startupProbe: null}]}" \
        >"/etc/kubernetes/patches/$name+strategic.yaml"
    done
  fi
  kubeadm init --config "$config" --skip-token-print --skip-phases=addon/coredns
  touch /etc/kubernetes/initialised
fi

# This CoreDNS is older than the cache's `disable` setting. kubeadm prints remarks too, and no line break after one separator.
kubeadm init phase addon coredns --config "$config" --print-manifest |
  sed -E '/^\[/d; s/^---(.)/---\n\1/; /^ *disable (success|denial) /d; s/^( *replicas:) .*/\1 1/' |
  kubectl apply --validate=false -f -
