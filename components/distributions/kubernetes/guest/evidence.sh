#!/bin/bash
# Follows the evidence of every node: the newest log of each container of the control plane, and kubeadm's.
: "${start:?}"

# Under Docker these files are links.
for name in etcd kube-apiserver kube-controller-manager; do
  file=$(find -L /var/log/pods/*/"$name" -name '*.log' -newermt "@$start" 2>/dev/null | sort -V | tail -n 1)
  [ -z "$file" ] || show "container $name" tail -n 60 "$file"
done

# shellcheck disable=SC2016 # for awk
[ ! -e /var/log/okd-lab/kubeadm.log ] || [ "$(stat -c %Y /var/log/okd-lab/kubeadm.log)" -lt "$start" ] ||
  show "kubeadm's last run" awk '/^--- kubeadm / { run = "" } { run = run $0 "\n" } END { printf "%s", run }' /var/log/okd-lab/kubeadm.log
