#!/bin/bash
# What every node must pass before a playbook runs. The distribution's own checks and absent_images come before.
: "${FQDN:?}" "${ADDRESS:?}" "${GATEWAY:?}" "${BRIDGE:?}" "${LEAST_FREE_GB:?}" "${RUNTIME:?}" "${INSTALLED:?}"
: "${OWN_DNS?}" "${PEERS[@]:-}" "${TCP_PORTS[@]:-}" "${UDP_PORTS[@]:-}" "${IMAGES[@]:-}"

host_name() {
  local short full
  short=$(hostname) full=$(hostname -f)
  [ "$short $full" = "$FQDN $FQDN" ] ||
    echo "Its host name is $short (in full: $full), not $FQDN. Run there: sudo hostnamectl set-hostname $FQDN"
}

# resolves NAME ADDRESS
resolves() {
  local found
  read -r found _ < <(getent ahostsv4 "$1")
  [ "$found" = "$2" ] || echo "$1 resolves to ${found:-nothing}, not to $2. Correct its /etc/hosts."
}

peer_names() {
  local peer
  for peer in "${PEERS[@]}"; do resolves "${peer#* }" "${peer% *}"; done
}

name_server() {
  getent -s dns ahostsv4 "$FQDN" >/dev/null ||
    echo "DNS has no answer for $FQDN. See its /etc/resolv.conf. With ufw on the host: sudo ufw allow in on $BRIDGE"
}

route() {
  [[ $(ip -4 route show default) == *"via $GATEWAY "* ]] ||
    echo "It has no default route through $GATEWAY. Run there: sudo ip route replace default via $GATEWAY"
}

free_disk() {
  local free
  free=$(($(stat -f -c '%a * %S' /var) / 10 ** 9))
  [ "$free" -lt "$LEAST_FREE_GB" ] || return
  # Only some playbooks measure it, and they say so themselves within a minute.
  [ ! -e "$INSTALLED" ] || printf 'warning: '
  echo "/var has $free GB free, and the install wants $LEAST_FREE_GB. Raise the node's disk."
}

runtime() {
  systemctl is-active --quiet "$RUNTIME" || echo "$RUNTIME is not running. See why there: sudo systemctl status $RUNTIME"
}

images() {
  local absent
  [ ${#IMAGES[@]} != 0 ] && systemctl is-active --quiet "$RUNTIME" || return
  absent=$(absent_images)
  [ -n "$absent" ] || return
  # A kubelet removes images that it does not use.
  [ ! -e "$INSTALLED" ] || printf 'warning: '
  echo "These preloaded images are gone: $absent Pull them there, or rebuild the node."
}

# Before the install nothing listens, so a refusal proves the way. So does "no route", which is what the firewall that
# the prerequisites start on each node answers until the install opens a port. Port 22 is always open.
reaches() {
  # shellcheck disable=SC2016 # for the inner shell
  local talk='exec 3<>"/dev/$0/$1/$2"' said seconds
  [ "$1" = tcp ] || talk+=' && echo >&3 && read -r <&3'
  # The second try allows for a node that is only slow.
  for seconds in 4 20; do
    if said=$(LC_ALL=C timeout "$seconds" bash -c "$talk" "$@" 2>&1); then return; fi
    if [ "$3" != 22 ] && [[ $said == *refused* || $said == *"No route"* ]]; then return; fi
  done
  echo "$3/$1 on $2,"
}

ports() {
  local peer port blocked
  # A running tunnel answers nothing, which looks like a drop.
  [ ! -e "$INSTALLED" ] || UDP_PORTS=()
  blocked=$(for peer in "${PEERS[@]}"; do
    for port in "${TCP_PORTS[@]}"; do reaches tcp "${peer% *}" "$port" & done
    for port in "${UDP_PORTS[@]}"; do reaches udp "${peer% *}" "$port" & done
    wait
  done)
  [ -z "$blocked" ] || echo "It does not reach $blocked although they share a bridge. Unless that node is off or has" \
    "a firewall, run on the host: sudo iptables -I FORWARD -i $BRIDGE -o $BRIDGE -j ACCEPT"
}

check "host name" hostname-mismatch host_name
check "own address" etcd-address-mismatch resolves "$FQDN" "$ADDRESS"
check "other nodes' names" dns-broken peer_names
[ -z "$OWN_DNS" ] || check "name server" dns-broken name_server
check "default route" no-default-route route
check "free disk" disk-full free_disk
check "container runtime" runtime-down runtime
check images image-not-found images
check ports ports-blocked ports
