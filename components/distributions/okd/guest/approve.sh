#!/bin/bash
# Approves the waiting certificate requests of NODES, and prints each node's name. Any other request stays as it is.
set -euo pipefail
: "${NODES:?}" "${CLIENT:?}" "${APPROVE:?}"
# A node whose own certificate has expired asks with its bootstrap kubeconfig, which on a master is the admin's.
bootstrappers=' system:serviceaccount:openshift-infra:node-bootstrapper system:admin '
waiting='{{range .items}}{{if not .status.conditions}}{{.metadata.name}} {{.spec.request}} {{.spec.username}}{{"\n"}}{{end}}{{end}}'

# fits REQUEST USER NODE: only the node itself gets a server's certificate, and for no name but its own.
fits() {
  local subject names
  subject=$(sed -n 's/^ *Subject: *//p' <<<"$1" | tr -d ' ')
  # A 3.11 kubelet also asks for an empty name.
  names=$(grep -oE 'DNS:[^, ]+' <<<"$1" | grep -vxF -e "DNS:$3" -e "DNS:${3%%.*}" || true)
  [ "$subject" = "O=system:nodes,CN=system:node:$3" ] && [ -z "$names" ] || return
  [ "$2" = "system:node:$3" ] || [[ $bootstrappers == *" $2 "* && $1 != *"Alternative Name"* ]]
}

"${CLIENT[@]}" get csr -o "go-template=$waiting" | while read -r name request user; do
  text=$(base64 -d <<<"$request" 2>/dev/null | openssl req -noout -text 2>/dev/null) || continue
  for node in "${NODES[@]}"; do
    if fits "$text" "$user" "$node"; then "${CLIENT[@]}" "${APPROVE[@]}" -- "$name" >&2 </dev/null && echo "$node"; fi
  done
done
