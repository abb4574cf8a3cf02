#!/bin/bash
# Takes kubeadm's config on standard input, and its API version as $1. An init that did not finish starts again from nothing.
set -euo pipefail
config=/etc/kubernetes/kubeadm.yml
export KUBECONFIG=/etc/kubernetes/admin.conf
cat >"$config"
# The older kubeadm takes patches by a flag, and cannot print CoreDNS's manifest. Its Corefile needs no change.
if [ "$1" = v1beta2 ]; then
  flags=(--experimental-kustomize /etc/kubernetes/patches)
else
  flags=(--skip-phases=addon/coredns)
  # It needs no cluster, and so runs on the processor that the init leaves idle.
  kubeadm init phase addon coredns --config "$config" --print-manifest >/etc/kubernetes/coredns.yml &
fi

if [ ! -e /etc/kubernetes/initialised ]; then
  if [ -d /etc/kubernetes/pki ]; then kubeadm reset --force; fi
  mkdir -p /etc/kubernetes/patches
  # An emulated guest answers probes too late, and its control plane would be killed over and over.
  if [ "$(systemd-detect-virt)" = qemu ]; then
    for name in etcd kube-apiserver kube-controller-manager kube-scheduler; do
      cat >"/etc/kubernetes/patches/$name+strategic.yaml" <<END
apiVersion: v1
kind: Pod
metadata: {name: $name, namespace: kube-system}
spec: {containers: [{name: $name, livenessProbe: null, readinessProbe: null, startupProbe: null}]}
END
    done
  fi
  kubeadm init --config "$config" --skip-token-print "${flags[@]}"
  touch /etc/kubernetes/initialised
fi

if [ "$1" = v1beta2 ]; then exec kubectl --namespace kube-system scale deployment coredns --replicas 1; fi

# This CoreDNS is older than the cache's `disable` setting. kubeadm prints remarks too, and no line break after one separator.
wait $!
sed -E '/^\[/d; s/^---(.)/---\n\1/; /^ *disable (success|denial) /d; s/^( *replicas:) .*/\1 1/' /etc/kubernetes/coredns.yml |
  kubectl apply --validate=false -f -
