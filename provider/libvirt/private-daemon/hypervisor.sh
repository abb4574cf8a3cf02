#!/bin/bash
# A libvirtd in network and mount namespaces of its own, with no uplink. One veth pair leads in from the caller's.
# usage: hypervisor.sh start|stop FOLDER
set -euo pipefail
action=$1 folder=$2
here=$(dirname "$0")
title="okd-lab-hypervisor $folder"
cd "$folder"

# One idle process keeps the namespaces, so that libvirtd can be restarted in them.
holder=$(cat holder.pid 2>/dev/null || true)
held() { [ -n "$holder" ] && grep -qszxF "$title" "/proc/$holder/cmdline"; }
inside() { nsenter -t "$holder" -n -m "$@"; }
runs() { pgrep --ns "$holder" --nslist net -x "$1" >/dev/null; }

# Runs in the new namespaces, and becomes the holder.
hold() {
  mount -t sysfs sysfs /sys
  mount -t tmpfs tmpfs /run
  ip link set lo up
  touch /run/outside
  mount --bind "/proc/$1/ns/net" /run/outside
  for path in etc var/lib var/log var/cache; do
    mkdir -p "$path/libvirt" "/$path/libvirt"
    mount --bind "$path/libvirt" "/$path/libvirt"
  done
  # The host's name servers are out of reach, and dnsmasq would wait for them.
  if [ -e /etc/resolv.conf ]; then mount --bind /dev/null /etc/resolv.conf; fi
  exec -a "$title" sleep infinity
}

configure() {
  mkdir -p run etc/libvirt/hooks var/log/libvirt/qemu
  install -m 755 "$here/network-hook.sh" etc/libvirt/hooks/network
  printf '%s\n' 'user="root"' 'group="root"' 'security_driver="none"' dynamic_ownership=0 remember_owner=0 \
    'cgroup_controllers=[]' 'namespaces=[]' >etc/libvirt/qemu.conf
  # Only root can enter the folder that holds the socket.
  printf '%s\n' 'auth_unix_rw="none"' 'auth_unix_ro="none"' "unix_sock_dir=\"$folder/run\"" >etc/libvirt/libvirtd.conf
}

connect() {
  # From the range set aside for benchmarks, which no real network uses.
  local link=okd-v$holder net=198.18.$((holder / 64 % 256)) first=$((holder % 64 * 4))
  ip link add "$link" type veth peer name outside netns "$holder"
  ip address add "$net.$((first + 1))/30" dev "$link"
  ip link set "$link" up
  inside ip address add "$net.$((first + 2))/30" dev outside
  inside ip link set outside up
}

# A libvirtd that has died while it started or stopped a network leaves parts of it, which the next one trips over.
clear_half_networks() {
  local file name bridge
  for file in /etc/libvirt/qemu/networks/*.xml; do
    bridge=$(sed -n "s/.*<bridge name='\(okd-[^']*\)'.*/\1/p" "$file" 2>/dev/null) name=$(basename "$file" .xml)
    if [ -z "$bridge" ] || [[ -e /run/libvirt/network/$name.xml && -e /sys/class/net/$bridge ]]; then continue; fi
    pkill --ns $$ --nslist net -f "^[^ ]*dnsmasq .*/${name}[.]conf"
    /etc/libvirt/hooks/network "$name" stopped <"$file"
    ip link delete "$bridge"
    rm -f "/run/libvirt/network/$name".*
  done
}

start() {
  if ! held; then
    configure
    rm -f run/*
    title=$title setsid unshare -n -m bash -euc "$(declare -f hold); hold $$" </dev/null >>log 2>&1 &
    holder=$!
    echo "$holder" >holder.pid
    until held; do
      kill -0 "$holder" 2>/dev/null || { tail -n 5 log >&2 && exit 1; }
      sleep 0.05
    done
    connect
  fi
  runs virtlogd || inside virtlogd --daemon </dev/null >>log 2>&1
  if [ -S run/libvirt-sock ] && runs libvirtd; then return; fi
  inside bash -c "$(declare -f clear_half_networks); clear_half_networks" </dev/null &>/dev/null || true
  inside libvirtd --daemon </dev/null >>log 2>&1 || { tail -n 5 log >&2 && exit 1; }
}

stop() {
  held || return 0
  ip link delete "okd-v$holder" 2>/dev/null || true
  # All that runs in its network namespace was started by it.
  mapfile -t own < <(pgrep --ns "$holder" --nslist net)
  kill -9 "${own[@]}" 2>/dev/null || true
}

case $action in
  start) start ;;
  stop) stop ;;
esac
