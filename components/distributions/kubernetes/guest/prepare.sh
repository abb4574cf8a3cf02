#!/bin/bash
# Sets up the kubelet and this node's part of the pod network. What all nodes get alike follows.
set -euo pipefail
: "${NAMESERVER:?}" "${RUNTIME:?}" "${CNI_VERSION:?}" "${KUBELET_FLAGS?}" "${POD_RANGE:?}" "${OWN_POD_RANGE:?}"

# An up without a preview comes here before the install can refuse another version.
unit=/etc/systemd/system/kubelet.service
if [ -e "$unit" ] && ! grep -q "$RUNTIME.service" "$unit"; then
  echo "This node was built with another kubernetesVersion. Change it back, or rebuild the lab." >&2
  exit 1
fi

echo "nameserver $NAMESERVER" >/etc/resolv.conf
mkdir -p /etc/cni/net.d /etc/kubernetes/manifests /etc/tmpfiles.d

# No pod's network outlives a boot, so each boot removes CNI's records. A power cut can leave one of them empty, and
# containerd would then never start that pod again.
echo 'R! /var/lib/cni' >/etc/tmpfiles.d/pod-network.conf

cat >/etc/cni/net.d/10-lab.conflist <<END
{"cniVersion": "$CNI_VERSION", "name": "lab", "plugins": [
  {"type": "bridge", "bridge": "cni0", "isDefaultGateway": true, "hairpinMode": true,
   "ipam": {"type": "host-local", "ranges": [[{"subnet": "$OWN_POD_RANGE"}]]}},
  {"type": "portmap", "capabilities": {"portMappings": true}}]}
END

# Every node takes the whole pod range to be on the wire, and answers ARP for its own part.
# So no node needs to know the others, and adding one changes none.
masquerade="POSTROUTING -s $POD_RANGE ! -d $POD_RANGE -j MASQUERADE"
cat >/etc/systemd/system/pod-network.service <<END
[Unit]
Wants=network-online.target
After=network-online.target
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=modprobe -a overlay br_netfilter
ExecStart=sysctl -q net.ipv4.ip_forward=1 net.ipv4.conf.eth0.proxy_arp=1 net.ipv4.neigh.eth0.proxy_delay=0
ExecStart=ip route replace $POD_RANGE dev eth0
ExecStart=sh -c 'iptables -t nat -C $masquerade || iptables -t nat -A $masquerade'
END

cat >"$unit" <<END
[Unit]
Wants=$RUNTIME.service pod-network.service
After=$RUNTIME.service pod-network.service
ConditionPathExists=/var/lib/kubelet/config.yaml
[Service]
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
ExecStart=/usr/local/bin/kubelet --config=/var/lib/kubelet/config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf \\
  --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf \$KUBELET_KUBEADM_ARGS $KUBELET_FLAGS
Restart=always
RestartSec=5
[Install]
WantedBy=multi-user.target
END

systemctl enable --quiet kubelet
systemctl restart pod-network
