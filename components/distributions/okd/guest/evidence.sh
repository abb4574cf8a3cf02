#!/bin/bash
# Follows the evidence of every node.
: "${start:?}"

show NetworkManager nmcli -t -f DEVICE,STATE device
show containers docker ps -a --format '{{.Names}} {{.Status}}'
for name in etcd api controllers sdn; do
  id=$(docker ps -laq --filter "label=io.kubernetes.container.name=$name" 2>/dev/null)
  [ -z "$id" ] || show "container $name" docker logs --tail 60 --since "$start" "$id"
done
