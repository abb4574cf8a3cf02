#!/bin/bash
# Joins this node with the config on standard input, unless the cluster has it. What an earlier cluster or attempt left is cleared first.
set -euo pipefail
trap 'rm -f /run/kubeadm-join.yml' EXIT
(umask 077 && cat >/run/kubeadm-join.yml)

if [ -e /etc/kubernetes/kubelet.conf ] && kubectl --kubeconfig /etc/kubernetes/kubelet.conf get node "$1"; then exit; fi
if [ -e /etc/kubernetes/pki/ca.crt ]; then kubeadm reset --force; fi
kubeadm join --config /run/kubeadm-join.yml
