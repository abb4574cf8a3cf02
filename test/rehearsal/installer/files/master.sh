#!/bin/bash
# Stands in for Master Install. The first run starts a real API server, which is slow to come up; the second passes.
set -euo pipefail
name=$1 manage_htpasswd=$2
here=$(dirname "$0")
mkdir -p /etc/origin/master
cd /etc/origin/master
echo run >>runs
if [ "$manage_htpasswd" = True ]; then : >htpasswd; else touch htpasswd; fi

if [ ! -e ca.crt ]; then
  key=(-nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1)
  openssl req -x509 "${key[@]}" -keyout ca.key -out ca.crt -subj /CN=openshift-signer 2>/dev/null
  openssl req -x509 "${key[@]}" -keyout server.key -out server.crt -subj "/CN=$name" -CA ca.crt -CAkey ca.key \
    -addext "subjectAltName=DNS:$name,IP:$(hostname -i)" -addext basicConstraints=CA:FALSE 2>/dev/null
  echo 'stand-in,stand-in,0,system:masters' >tokens.csv
  bash "$here/service.sh" etcd etcd --data-dir /var/lib/etcd
  bash "$here/service.sh" api kube-apiserver --etcd-servers=http://127.0.0.1:2379 \
    --bind-address=127.0.0.1 --tls-cert-file=server.crt --tls-private-key-file=server.key --token-auth-file=tokens.csv \
    --service-account-key-file=server.crt --service-account-signing-key-file=server.key \
    --service-account-issuer=stand-in --service-cluster-ip-range=172.30.0.0/16 --authorization-mode=RBAC
  bash "$here/service.sh" front python3 "$here/front.py"
fi

if [ "$(wc -l <runs)" -le 1 ]; then
  echo "The connection to the server $name:8443 was refused - did you specify the right host or port?" >&2
  exit 1
fi
