#!/bin/bash
# Takes NODE out of the cluster, also when it is dead. CLIENT is the master's own client, and DRAIN its verb.
set -euo pipefail
: "${NODE:?}" "${CLIENT:?}" "${DRAIN:?}"

# Pods on a dead node never end, and go when the node is deleted.
"${CLIENT[@]}" "${DRAIN[@]}" "$NODE" --force --ignore-daemonsets --timeout=90s || true
"${CLIENT[@]}" delete node "$NODE" --ignore-not-found
