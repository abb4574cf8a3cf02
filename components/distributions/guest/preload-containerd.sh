#!/bin/bash
# containerd knows an image by its entry in MANIFESTS.
set -euo pipefail
: "${SOURCES:?}" "${NAMES:?}" "${MANIFESTS:?}"

present=$'\n'$(ctr -n k8s.io images list | awk '{ print $1, $3 }')
pulled=()
for index in "${!NAMES[@]}"; do
  if [[ $present == *$'\n'"${NAMES[index]} ${MANIFESTS[index]}"* ]]; then continue; fi
  echo "Loading ${NAMES[index]} ($((index + 1)) of ${#NAMES[@]})"
  ctr -n k8s.io images pull --plain-http "${SOURCES[index]}" >/dev/null
  ctr -n k8s.io images tag --force "${SOURCES[index]}" "${NAMES[index]}" >/dev/null
  pulled+=("${SOURCES[index]}")
done
[ ${#pulled[@]} = 0 ] || ctr -n k8s.io images remove "${pulled[@]}" >/dev/null
