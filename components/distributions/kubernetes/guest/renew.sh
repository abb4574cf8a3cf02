#!/bin/bash
# Renews the control plane's certificates if they have run out, or will within a month. It prints "expired" if the
# kubelet's has, which only the master's CA can renew.
: "${KUBELET_CERTIFICATE:?}"

runs_out() { [ -e "$1" ] && ! openssl x509 -checkend $((30 * 86400)) -noout -in "$1" >/dev/null; }

if runs_out /etc/kubernetes/pki/apiserver.crt; then
  kubeadm=(kubeadm)
  if [[ $(kubeadm version -o short) == v1.17.* ]]; then kubeadm+=(alpha); fi
  "${kubeadm[@]}" certs renew all --config /etc/kubernetes/kubeadm.yml >&2
  # They read some of the files only when they start, and the kubelet starts them again.
  pkill '^(etcd|kube-apiserver|kube-controller|kube-scheduler)$' || true
fi
if runs_out "$KUBELET_CERTIFICATE"; then echo expired; fi
