#!/bin/bash
# What OKD asks of a node, beside the checks of every node.
: "${PACKAGES:?}" "${REGISTRY:?}" "${PRELOADED:?}"

network_manager() {
  local device
  device=$(ip route show default | awk '$1 == "default" { print $5; exit }')
  [ -z "$device" ] || LC_ALL=C nmcli -t -f DEVICE,STATE device | grep -x "$device:connected" >/dev/null ||
    echo "NetworkManager is stopped or does not manage $device. See there: nmcli device"
}

selinux() {
  [ "$(getenforce)" != Disabled ] || echo "SELinux is disabled. Name a guest image that has it on, and rebuild."
}

python_modules() {
  [ ! -x /usr/bin/python ] || /usr/bin/python -c 'import ipaddress, yaml' ||
    echo "Python lacks ipaddress or yaml. Run there: sudo yum install python-ipaddress PyYAML"
}

repositories() {
  local listed name absent=()
  listed=$(timeout 120 yum -q --disableexcludes=all list "${PACKAGES[@]}" 2>&1)
  for name in "${PACKAGES[@]}"; do [[ $'\n'$listed == *$'\n'$name.* ]] || absent+=("$name"); done
  if [ ${#absent[@]} = 0 ]; then
    return
  elif [[ $listed == *" Packages"* ]]; then
    echo "The repositories lack ${absent[*]}. Name one that has them in sources.rpms."
  else
    echo "warning: [yum-transient] yum cannot read its repositories: $(tail -n 3 <<<"$listed")"
  fi
}

registry() {
  [[ $(ask "https://$REGISTRY/v2/") == "0 "* || $(ask "http://$REGISTRY/v2/") == "0 "* ]] && return
  if [ "$PRELOADED" = yes ]; then
    echo "warning: $REGISTRY does not answer. The images are preloaded, but the installer's own pulls may wait for it."
  else
    echo "$REGISTRY, from oreg_url, does not answer. Correct that variable, or proxy."
  fi
}

check NetworkManager networkmanager-not-managing network_manager
check SELinux selinux-disabled selinux
check "Python modules" python-module-missing python_modules
check repositories package-not-found repositories
check registry registry-unreachable registry
