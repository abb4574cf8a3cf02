#!/bin/bash
: "${IMAGES[@]:-}"

absent_images() {
  printf '%s\n' "${IMAGES[@]}" | grep -vxFf <(ctr -n k8s.io images list --quiet)
}
