#!/bin/bash
# Prints the cluster's CA, a new client certificate for SUBJECT, and its key.
# The key comes last, since the error of a failed step shows all that it printed.
set -euo pipefail
: "${CA_FOLDER:?}" "${SUBJECT:?}"

key=$(openssl ecparam -name prime256v1 -genkey -noout)
openssl x509 -in "$CA_FOLDER/ca.crt"
openssl req -new -key <(echo "$key") -subj "$SUBJECT" |
  openssl x509 -req -CA "$CA_FOLDER/ca.crt" -CAkey "$CA_FOLDER/ca.key" -sha256 -days 1825 \
    -set_serial "0x$(openssl rand -hex 12)" -extfile <(echo extendedKeyUsage=clientAuth)
echo "$key"
