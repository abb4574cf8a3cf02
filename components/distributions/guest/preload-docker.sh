#!/bin/bash
# Docker trusts a plain registry on loopback without any setting. An image's id is its entry in CONFIGS.
set -euo pipefail
: "${SOURCES:?}" "${NAMES:?}" "${CONFIGS:?}"

present=$(docker inspect --type=image --format '{{.Id}} {{.RepoTags}}' "${NAMES[@]}" 2>/dev/null || true)
pulled=()
for index in "${!NAMES[@]}"; do
  # Docker leaves its own hub out of a name.
  name=${NAMES[index]#docker.io/}
  if grep -F "${CONFIGS[index]} " <<<"$present" | grep -F "${name#library/}" >/dev/null; then continue; fi
  echo "Loading ${NAMES[index]} ($((index + 1)) of ${#NAMES[@]})"
  docker pull "${SOURCES[index]}" >/dev/null
  docker tag "${SOURCES[index]}" "${NAMES[index]}"
  pulled+=("${SOURCES[index]}")
done
[ ${#pulled[@]} = 0 ] || docker rmi "${pulled[@]}" >/dev/null
