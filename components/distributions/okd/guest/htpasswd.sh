#!/bin/bash
# Sets the admin's entry and removes that of an earlier admin name. Users added by hand stay.
set -euo pipefail
: "${ADMIN:?}" "${HASH:?}" "${FILE:?}"

umask 077
touch "$FILE" "$FILE.admin"
others=$(awk -F: -v new="$ADMIN" -v old="$(cat "$FILE.admin")" '$1 != new "" && $1 != old ""' "$FILE")
printf '%s\n' ${others:+"$others"} "$ADMIN:$HASH" >"$FILE"
echo "$ADMIN" >"$FILE.admin"
