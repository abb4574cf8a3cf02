#!/bin/bash
# Makes the lab's block in /etc/hosts hold ENTRIES. The file is rewritten in place, which keeps its SELinux label.
set -euo pipefail
: "${ENTRIES:?}"

rest=$(sed '/^# okd-lab begin$/,/^# okd-lab end$/d' /etc/hosts)
printf '%s\n' "$rest" '# okd-lab begin' "${ENTRIES[@]}" '# okd-lab end' >/etc/hosts
