#!/bin/bash
# Gives the lab's registry its folder, its config and a certificate from the cluster's CA. ACTION=remove takes all away.
set -euo pipefail
: "${ACTION:?}" "${FOLDER:?}" "${PORT:?}" "${ADDRESS:?}" "${FQDN:?}" "${CA_FOLDER:?}"

if [ "$ACTION" = remove ]; then
  port close "$PORT"
  rm -rf "$FOLDER"
  exit
fi

umask 077
mkdir -p "$FOLDER"
cd "$FOLDER"
if [ ! -s tls.crt ]; then
  openssl ecparam -name prime256v1 -genkey -noout -out tls.key
  openssl req -new -key tls.key -subj "/CN=$FQDN" |
    openssl x509 -req -CA "$CA_FOLDER/ca.crt" -CAkey "$CA_FOLDER/ca.key" -sha256 -days 825 -out tls.crt \
      -set_serial "0x$(openssl rand -hex 12)" -extfile <(echo "subjectAltName=IP:$ADDRESS,DNS:$FQDN")
fi
cat >config.yml <<END
version: 0.1
storage: {filesystem: {rootdirectory: /lab/data}, delete: {enabled: true}}
http: {addr: ":$PORT", tls: {certificate: /lab/tls.crt, key: /lab/tls.key}}
END
port open "$PORT"
