#!/bin/bash
# Makes the password file's entries of the named SET exactly ENTRIES. Those of the admin, of other sets and of users added
# by hand stay. Beside the file, each set has a list of its users' names.
set -euo pipefail
: "${SET:?}" "${FILE:?}"

umask 077
exec 9>>"$FILE.lock"
flock 9
record=$FILE.set-$SET
touch "$FILE" "$record"

names() { printf '%s\n' ${ENTRIES[@]+"${ENTRIES[@]%%:*}"}; }

# A user who has left this set may have become the admin, or joined another set, earlier in this run.
leavers() {
  local other others=(/dev/null)
  for other in "$FILE.admin" "$FILE".set-*; do
    if [ -e "$other" ] && [ "$other" != "$record" ]; then others+=("$other"); fi
  done
  grep -vxFf <(cat "${others[@]}") "$record" || true
}

# The new names are recorded first, so that a run which is cut off leaves no entry that nothing would remove.
names >>"$record"
cp -a "$FILE" "$FILE.new"
{
  awk -F: 'NR == FNR { dropped[$0]; next } !($1 in dropped)' <(names && leavers) "$FILE"
  for entry in ${ENTRIES[@]+"${ENTRIES[@]}"}; do printf '%s\n' "$entry"; done
} >"$FILE.new"
# The master reads the file at any time, and must never find half of it.
mv "$FILE.new" "$FILE"
names >"$record"
