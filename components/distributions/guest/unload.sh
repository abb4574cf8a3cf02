#!/bin/bash
# Removes the images NAMES from RUNTIME. One that a container still uses may stay.
: "${RUNTIME:?}" "${NAMES:?}"

if [ "$RUNTIME" = docker ]; then
  docker rmi "${NAMES[@]}" || true
else
  # containerd also knows each image by its id, and keeps the layers for that name.
  ctr -n k8s.io images list | awk -v names=" ${NAMES[*]} " '
    index(names, " " $1 " ") { print $1; gone[$3]; next }
    $1 ~ /^sha256:/ { id[$1] = $3; next }
    { kept[$3] }
    END { for (name in id) if (id[name] in gone && !(id[name] in kept)) print name }' |
    xargs -r ctr -n k8s.io images remove || true
fi
