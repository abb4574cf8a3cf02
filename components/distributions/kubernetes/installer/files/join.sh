#!/bin/bash
# Joins the node NODE with kubeadm's CONFIG, unless the cluster has it. Another attempt asks for a new certificate at
# most: no container is stopped, and nothing is reset.
: "${CONFIG:?}" "${NODE:?}" "${KUBERNETES:?}" "${KUBELET_KEYS:?}"

if [ -s "$KUBERNETES/kubelet.conf" ] && [ -s "$KUBELET_KEYS/kubelet-client-current.pem" ]; then
  if said=$(kubectl --kubeconfig "$KUBERNETES/kubelet.conf" get node "$NODE" 2>&1); then exit; fi
  # An API that is silent or busy has not said that the node is gone.
  [[ $said =~ NotFound|Unauthorized|credentials|x509 ]] || fail "Cannot tell whether the cluster has $NODE: $(tail -n 1 <<<"$said" | cut -c 1-300)"
  rm -f "$KUBELET_KEYS"/kubelet-client*
fi

join_cluster() {
  systemctl stop kubelet
  rm -f "$KUBERNETES"/{kubelet.conf,bootstrap-kubelet.conf,pki/ca.crt}
  run_kubeadm join --config "$config"
}

# It holds the join token.
config=$(mktemp)
trap 'rm -f "$config"' EXIT
echo "$CONFIG" >"$config"
while_api_is_busy join_cluster
