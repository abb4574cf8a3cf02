#!/bin/bash
# libvirt's network hook in the private hypervisor: routes each lab's range in from the outside namespace.
set -euo pipefail
name=$1 event=$2
outside() { nsenter --net=/run/outside "$@"; }

case $event in
  started)
    bridge=$(sed -n "s/.*<bridge name='\([^']*\)'.*/\1/p")
    range=$(ip -4 route show dev "$bridge" | awk 'NR == 1 { print $1 }')
    [ -n "$range" ] || exit 0
    via=$(ip -4 -o address show dev outside | awk '{ sub("/.*", "", $4); print $4 }')
    if ! outside ip route add "$range" via "$via"; then
      echo "This host already has a route to $range. Choose another network.cidr." >&2
      exit 1
    fi
    echo "$range" >"/run/route-$name"
    # Should this namespace die, lab traffic must fail and not leave by the host's default route.
    outside ip route replace unreachable "$range" metric 9999
    iptables -I FORWARD -i outside -o "$bridge" -j ACCEPT
    ;;
  stopped)
    bridge=$(sed -n "s/.*<bridge name='\([^']*\)'.*/\1/p")
    range=$(cat "/run/route-$name" 2>/dev/null) || exit 0
    rm "/run/route-$name"
    outside ip route delete "$range" || true
    outside ip route delete unreachable "$range" metric 9999 || true
    iptables -D FORWARD -i outside -o "$bridge" -j ACCEPT || true
    ;;
esac
