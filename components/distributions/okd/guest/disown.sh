#!/bin/bash
# Takes the packer's passwords and proxy out of OKD's own files. They are rewritten in place, which keeps their SELinux labels.
: "${PASSWORDS:?}"

if [ -e "$PASSWORDS" ]; then : >"$PASSWORDS"; fi
rm -f "$PASSWORDS".{admin,new} "$PASSWORDS".set-*
for file in /etc/sysconfig/{docker,origin-node} /etc/origin/master/master.env; do
  if grep -qsE '^(HTTPS?|NO)_PROXY=' "$file"; then
    rest=$(sed -E '/^(HTTPS?|NO)_PROXY=/d' "$file")
    printf '%s\n' "$rest" >"$file"
  fi
done
