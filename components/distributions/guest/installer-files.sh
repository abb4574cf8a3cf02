#!/bin/bash
# Makes the user's files in FOLDER exactly NAMES, whose CONTENTS are in base64. Only root can read them.
set -euo pipefail
: "${FOLDER:?}"

mkdir -p "$FOLDER/jobs"
cd "$FOLDER"
umask 077
list=jobs/files.list
touch $list
while IFS= read -r name; do
  rm -f -- "$name"
  rmdir -p -- "$(dirname -- "$name")" 2>/dev/null || true
done <$list

: >$list
for index in "${!NAMES[@]}"; do
  name=${NAMES[index]}
  printf '%s\n' "$name" >>$list
  mkdir -p -- "$(dirname -- "$name")"
  rm -f -- "$name"
  printf %s "${CONTENTS[index]}" | base64 -d >"$name"
done
sync
