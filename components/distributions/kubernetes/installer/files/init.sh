#!/bin/bash
# Starts the control plane from kubeadm's CONFIG, in three parts: its files, the wait for its API, and its objects.
# Another attempt carries on from the part that did not finish, and leaves a control plane that is starting alone.
: "${CONFIG:?}" "${KUBEADM_API:?}" "${KUBERNETES:?}" "${EMULATED_POD:?}" "${API_FIRST:?}" "${emulated?}"
config=$KUBERNETES/kubeadm.yml
export KUBECONFIG=$KUBERNETES/admin.conf

file_phases=preflight,certs,kubeconfig,etcd,control-plane,kubelet-start
object_phases=upload-config,upload-certs,mark-control-plane,bootstrap-token,kubelet-finalize,addon
# The older kubeadm takes patches by a flag, and cannot print CoreDNS's manifest. Its Corefile needs no change.
if [ "$KUBEADM_API" = v1beta2 ]; then
  flags=(--experimental-kustomize "$KUBERNETES/patches")
  own_phases=wait-control-plane
else
  flags=()
  own_phases=wait-control-plane,addon/coredns,show-join-command
fi

lighten_for_emulation() {
  local name
  for name in etcd kube-apiserver kube-controller-manager kube-scheduler; do
    echo "${EMULATED_POD//COMPONENT/$name}" >"$KUBERNETES/patches/$name+strategic.yaml"
  done
  # One member has nobody to send heartbeats to. The election timeout also sets how long a request may take.
  printf '        - { name: %s, value: "%s" }\n' ETCD_HEARTBEAT_INTERVAL 500 ETCD_ELECTION_TIMEOUT 5000 \
    >>"$KUBERNETES/patches/etcd+strategic.yaml"
  echo "$API_FIRST" >/etc/systemd/system/api-first.service
  systemctl enable --quiet --no-reload api-first
}

write_files() {
  # Only half-written files, or files from another config, are cleared.
  if [ -d "$KUBERNETES/pki" ]; then run_kubeadm reset --force; fi
  rm -f "$KUBERNETES/written"
  echo "$CONFIG" >"$config"
  mkdir -p "$KUBERNETES/patches"
  if [ -n "$emulated" ]; then lighten_for_emulation; fi
  run_kubeadm init --config "$config" "${flags[@]}" --skip-token-print --skip-phases "$own_phases,$object_phases"
  if [ -n "$emulated" ]; then systemctl restart api-first; fi
  sync
  echo "$CONFIG" >"$KUBERNETES/written"
}

add_dns() {
  if [ "$KUBEADM_API" = v1beta2 ]; then
    kubectl --namespace kube-system scale deployment coredns --replicas 1
    return
  fi
  # This CoreDNS is older than the cache's `disable` setting. kubeadm prints remarks too, and no line break after one separator.
  kubeadm init phase addon coredns --config "$config" --print-manifest |
    sed -E '/^\[/d; s/^---(.)/---\n\1/; /^ *disable (success|denial) /d; s/^( *replicas:) .*/\1 1/' |
    kubectl apply --validate=false -f -
}

if [ ! -e "$KUBERNETES/initialised" ] && [ "$(cat "$KUBERNETES/written" 2>/dev/null)" != "$CONFIG" ]; then write_files; fi
echo "$CONFIG" >"$config"
await_api
if [ ! -e "$KUBERNETES/initialised" ]; then
  while_api_is_busy run_kubeadm init --config "$config" --skip-token-print --skip-phases "$own_phases,$file_phases"
  touch "$KUBERNETES/initialised"
fi
while_api_is_busy add_dns
