#!/bin/bash
: "${IMAGES[@]:-}"

absent_images() {
  local image
  docker inspect --type=image "${IMAGES[@]}" >/dev/null && return
  for image in "${IMAGES[@]}"; do docker inspect --type=image "$image" >/dev/null || echo "$image"; done
}
