#!/bin/bash
# Makes a packed node the lab's whose key is OWNER. It runs early in every boot, and does its work once.
set -euo pipefail
: "${OWNER_FILE:?}" "${OWNER:?}" "${ACCOUNT:?}" "${UNDO_PROXY:?}" "${OF_DISTRIBUTION?}"
if [ -e "$OWNER_FILE" ] && [ "$(<"$OWNER_FILE")" = "$OWNER" ]; then exit; fi

# The rest of the first boot gives the node this lab's keys. cloud-init does that only once, so a later boot leaves them.
read -r _ key _ <<<"$OWNER"
if ! grep -qsF "$key" "/home/$ACCOUNT/.ssh/authorized_keys"; then
  rm -f /{root,home/"$ACCOUNT"}/.ssh/{authorized_keys,id_ed25519,known_hosts} /etc/ssh/ssh_host_*
fi
if [ -e /etc/okd-lab-proxy ] || [ -e /opt/okd-lab/proxy-ca.crt ]; then bash -c "$UNDO_PROXY"; fi
# The registry add-on makes a certificate that is missing.
registry=/var/lib/okd-lab/registry/tls.crt
if [ -e $registry ] && ! openssl x509 -checkend $((30 * 86400)) -noout -in $registry; then rm $registry; fi
eval "$OF_DISTRIBUTION"
echo "$OWNER" >"$OWNER_FILE"
sync
