#!/bin/bash
# Follows packages.sh in a prepared image. Keeps KEPT, with all that they need, as a repository.
set -euo pipefail
: "${KEPT[@]:-}" "${OWN_REPOSITORY:?}"

if [ ${#KEPT[@]} != 0 ]; then
  yum_retrying install createrepo
  yum_retrying install --downloadonly --downloaddir="$OWN_REPOSITORY" "${KEPT[@]}"
  createrepo --quiet "$OWN_REPOSITORY"
fi
rm -rf /var/cache/yum/*
# As in the stock image, a node's first boot is without it.
systemctl disable NetworkManager
systemctl start docker
