#!/bin/bash
set -euo pipefail
: "${SOURCES:?}" "${NAMES:?}"

for index in "${!NAMES[@]}"; do
  echo "Loading ${NAMES[index]} ($((index + 1)) of ${#NAMES[@]})"
  ctr -n k8s.io images pull --plain-http "${SOURCES[index]}" >/dev/null
  ctr -n k8s.io images tag --force "${SOURCES[index]}" "${NAMES[index]}" >/dev/null
done
ctr -n k8s.io images remove "${SOURCES[@]}" >/dev/null
