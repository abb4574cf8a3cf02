#!/bin/bash
# Follows the evidence of every node: the newest log of each container of the control plane.
: "${start:?}"

# Under Docker these files are links.
for name in etcd kube-apiserver kube-controller-manager; do
  file=$(find -L /var/log/pods/*/"$name" -name '*.log' -newermt "@$start" 2>/dev/null | sort -V | tail -n 1)
  [ -z "$file" ] || show "container $name" tail -n 60 "$file"
done
