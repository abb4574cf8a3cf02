#!/bin/bash
# Gives the container runtime and yum this proxy and CA, or takes them away where they are empty.
# No login shell gets them: the installer's own calls to the cluster must go direct.
set -euo pipefail
: "${PROXY?}" "${NO_PROXY?}" "${YUM_PROXY?}" "${CA?}" "${CA_FILE:?}" "${RUNTIME:?}"

# put FILE MODE TEXT: says whether that changed the file. No text, no file.
put() {
  [ "$(cat "$1" 2>/dev/null)" != "$3" ] || return 1
  rm -f "$1"
  [ -z "$3" ] || printf '%s\n' "$3" | install -D -m "$2" /dev/stdin "$1" || exit 1
}

changed=
put "$CA_FILE" 644 "$CA" || true
if [ -d /etc/pki/ca-trust ]; then
  if put /etc/pki/ca-trust/source/anchors/okd-lab-proxy.crt 644 "$CA"; then update-ca-trust && changed=yes; fi
elif put /usr/local/share/ca-certificates/okd-lab-proxy.crt 644 "$CA"; then
  update-ca-certificates >/dev/null && changed=yes
fi

# In a file of their own, since anyone can read a unit's variables.
if put /etc/okd-lab-proxy 600 "${PROXY:+$(printf '%s\n' {HTTP,HTTPS}_PROXY="$PROXY" NO_PROXY="$NO_PROXY")}"; then changed=yes; fi
put "/etc/systemd/system/$RUNTIME.service.d/proxy.conf" 644 "${PROXY:+$'[Service]\nEnvironmentFile=/etc/okd-lab-proxy'}" || true

if [ -e /etc/yum.conf ]; then
  chmod 600 /etc/yum.conf
  rest=$(grep -v '^proxy=' /etc/yum.conf)
  printf '%s\n' "${rest/\[main\]/[main]${YUM_PROXY:+$'\n'proxy=$YUM_PROXY}}" >/etc/yum.conf
fi

if [ -n "$changed" ]; then
  systemctl daemon-reload
  if systemctl is-active --quiet "$RUNTIME"; then systemctl restart "$RUNTIME"; fi
fi
