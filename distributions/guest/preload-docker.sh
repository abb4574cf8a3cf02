#!/bin/bash
# Docker trusts a plain registry on loopback without any setting.
set -euo pipefail
: "${SOURCES:?}" "${NAMES:?}"

for index in "${!NAMES[@]}"; do
  echo "Loading ${NAMES[index]} ($((index + 1)) of ${#NAMES[@]})"
  docker pull "${SOURCES[index]}" >/dev/null
  docker tag "${SOURCES[index]}" "${NAMES[index]}"
done
docker rmi "${SOURCES[@]}" >/dev/null
