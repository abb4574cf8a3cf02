#!/bin/bash
# Stands in for the kubelets: each argument becomes a Ready node.
set -euo pipefail
for name in "$@"; do
  curl -sk -H 'Authorization: Bearer stand-in' -H 'Content-Type: application/json' https://127.0.0.1:6443/api/v1/nodes \
    -d '{"metadata": {"name": "'"$name"'"}, "status": {"conditions": [{"type": "Ready", "status": "True"}]}}'
done
