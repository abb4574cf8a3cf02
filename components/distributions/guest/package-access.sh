#!/bin/bash
# Whether a new node reaches one of MIRRORS. Without this, the package manager would take many minutes to say less.
: "${FQDN:?}" "${MIRRORS:?}" "${BRIDGE:?}" "${PREPARED:?}" "${NAMESERVER:?}" "${ROUTED?}" "${OWN_REPOSITORY?}"

# The image can carry its builder's name server, and asking that would use up the time.
[ -e "$PREPARED" ] || echo "nameserver $NAMESERVER" >/etc/resolv.conf

way_out() {
  local url status code connect place
  for url in "${MIRRORS[@]}" "${MIRRORS[@]}"; do
    read -r status code connect < <(ask "$url")
    [ "$status $code" != "0 200" ] || return 0
  done
  place=${PROXY:+ through the proxy ${PROXY##*[@/]}}
  [ ! -e "$PREPARED" ] || printf 'warning: '
  if [[ $code == 407 || $code$PROXY == 401?* ]] || [[ $connect == [45]* ]]; then
    echo "[proxy-failed] The proxy answers ${connect/000/$code} for $url. Correct proxy.url, or add the host to proxy.noProxy."
  elif [ "$code" != 000 ]; then
    # The vault refuses a request now and then, and yum tries again.
    [[ $code == 404 || -e $PREPARED ]] || printf 'warning: '
    echo "[source-unreachable] $url answers $code$place. Try again, or name another copy in sources.rpms."
  elif [[ $status == [56] ]] && getent -s dns ahostsv4 "$FQDN" >/dev/null; then
    echo "[dns-broken] The hypervisor's DNS has no address for $url$place. Mend its resolver, or set proxy.url."
  elif [ -n "$ROUTED" ]; then
    echo "It has no way out to $url$place (curl's status $status). With network.mode: route, answers need a way back:"
    echo "give your router a route to $ROUTED through the hypervisor, or see docs/start/host.md."
  else
    echo "It has no way out to $url$place (curl's status $status). If this host has one, its firewall is in the way."
    echo "With Docker, run there: sudo iptables -I DOCKER-USER -i $BRIDGE -j ACCEPT;"
    echo "sudo iptables -I DOCKER-USER -o $BRIDGE -j ACCEPT (or set firewall_backend = \"iptables\" in /etc/libvirt/network.conf)."
    echo "With ufw: sudo ufw allow in on $BRIDGE; sudo ufw route allow in on $BRIDGE."
    [ -n "$PROXY" ] || echo "Behind a proxy, set proxy.url to an address that the nodes reach: not this host's loopback."
  fi
}

# A prepared image needs none.
[ -e "$OWN_REPOSITORY" ] || check "way out" host-firewall way_out
wait
