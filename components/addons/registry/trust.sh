#!/bin/bash
# Makes the runtime trust the registry HOST and the kubelet log in to it, with no restart. ACTION=remove takes that back.
set -euo pipefail
: "${ACTION:?}" "${RUNTIME:?}" "${SCHEME:?}" "${HOST:?}" "${LOGIN?}"
folder=/etc/$RUNTIME/certs.d/$HOST
ca=${CA-${CLUSTER_CA:-}}

rm -rf "$folder"
if [ "$RUNTIME $SCHEME" = "docker http" ]; then
  "$(command -v python3 || command -v python)" - "$HOST" "$ACTION" <<'END'
import json, os, sys
host, action, path = sys.argv[1], sys.argv[2], "/etc/docker/daemon.json"
config = json.loads(os.path.exists(path) and open(path).read().strip() or "{}")
hosts = [each for each in config.get("insecure-registries", []) if each != host]
config["insecure-registries"] = hosts + ([] if action == "remove" else [host])
# Docker refuses to start when it has this key and the flag of that name.
if not config["insecure-registries"]:
    del config["insecure-registries"]
with open(path, "w") as out:
    json.dump(config, out)
END
  systemctl reload docker
fi
# The login may by now be that of the registry which replaces this one.
if [ -n "$LOGIN" ] || grep -qsF "\"$HOST\"" /.docker/okd-lab; then
  rm -f /.docker/okd-lab
  if [ -L /.docker/config.json ]; then rm /.docker/config.json; fi
fi

if [ "$ACTION" = remove ]; then
  if [ "$RUNTIME" = docker ]; then
    docker images --format '{{.Repository}}:{{.Tag}}' | grep "^$HOST/okd-lab/" | xargs -r docker rmi || true
  else
    ctr -n k8s.io images list --quiet | grep "^$HOST/okd-lab/" | xargs -r ctr -n k8s.io images remove || true
  fi
  exit
fi

mkdir -p "$folder"
if [ -n "$ca" ]; then echo "$ca" >"$folder/ca.crt"; fi
if [ "$RUNTIME $SCHEME" = "containerd http" ]; then echo "server = \"http://$HOST\"" >"$folder/hosts.toml"; fi
if [ -n "$LOGIN" ]; then
  # Every kubelet looks here, and neither installer does.
  install -d -m 700 /.docker
  printf '{"auths": {"%s": {"auth": "%s"}}}\n' "$HOST" "$LOGIN" >/.docker/okd-lab
  ln -s okd-lab /.docker/config.json
fi
