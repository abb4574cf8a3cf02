#!/bin/bash
# port open|close NUMBER: in the firewall that OKD's installer sets up, also for the next boot. Other nodes have none.
port() {
  local rule=(OS_FIREWALL_ALLOW -p tcp -m tcp --dport "$2" -j ACCEPT) saved=/etc/sysconfig/iptables
  [ -e $saved ] && iptables -w -nL OS_FIREWALL_ALLOW &>/dev/null || return 0
  iptables -w -D "${rule[@]}" 2>/dev/null || true
  sed -i "/^-A ${rule[*]}\$/d" $saved
  [ "$1" = open ] || return 0
  iptables -w -A "${rule[@]}"
  sed -i "/^-A INPUT -j OS_FIREWALL_ALLOW/a -A ${rule[*]}" $saved
}
