#!/bin/bash
# The sandbox's cluster with nothing but virsh, ssh and kubeadm, as fast as we know how. It ends at three Ready nodes.
# It leaves out CoreDNS, which they do not need for that.
# REGISTRY has the images in plain HTTP, and the working directory is its own.
# usage: by-hand.sh up|down
set -euo pipefail
: "${IMAGE:?}" "${REGISTRY:?}" "${TYPE:?}" "${MASTER_IMAGES:?}" "${WORKER_IMAGES:?}" "${VERSIONS:?}"
read -r kubernetes etcd coredns pause <<<"$VERSIONS"
net=192.168.150 token=byhand.0123456789abcdef pool=/var/lib/libvirt/images/hand
virsh() { command virsh --quiet "$@"; }

if [ "$1" = down ]; then
  for n in 10 11 12; do virsh destroy "hand$n" && virsh undefine "hand$n"; done
  for volume in hand{10,11,12}.{qcow2,iso} base.qcow2; do virsh vol-delete --pool hand "$volume"; done
  virsh pool-destroy hand
  virsh net-destroy hand
  exit
fi

on() {
  ssh -F /dev/null -i key -oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null -oLogLevel=QUIET -oBatchMode=yes \
    -oKexAlgorithms=curve25519-sha256 -oControlMaster=auto -oControlPath=%h -oControlPersist=60 "debian@$net.$1" "${@:2}"
}

upload() { virsh vol-create-as hand "$1" 0 --format raw && virsh vol-upload --pool hand "$1" "$2"; }

# boot NUMBER CPUS GIB
boot() {
  mkdir -p "$1"
  echo "instance-id: hand$1" >"$1/meta-data"
  # A given host key saves the guest from making four.
  cat >"$1/user-data" <<END
#cloud-config
bootcmd: [hostname hand$1]
users: [{name: debian, shell: /bin/bash, sudo: "ALL=(ALL) NOPASSWD:ALL", ssh_authorized_keys: ["$(cat key.pub)"]}]
ssh_keys: {ed25519_private: "$(sed -z 's/\n/\\n/g' key)", ed25519_public: "$(cat key.pub)"}
END
  echo "{version: 1, config: [{type: physical, name: eth0, subnets: [{type: static, address: $net.$1/24, gateway: $net.1}]}]}" >"$1/network-config"
  genisoimage -quiet -o "$1.iso" -V cidata -J -r "$1"
  upload "hand$1.iso" "$1.iso"
  virsh vol-create-as hand "hand$1.qcow2" 20G --format qcow2 --backing-vol base.qcow2 --backing-vol-format qcow2
  cat >"$1.xml" <<END
<domain type='$TYPE'><name>hand$1</name><memory unit='GiB'>$3</memory><vcpu>$2</vcpu>
<os><type arch='x86_64' machine='pc'>hvm</type></os><features><acpi/><apic/></features><devices>
<disk type='file'><driver type='qcow2' cache='unsafe'/><source file='$pool/hand$1.qcow2'/><target dev='vda' bus='virtio'/></disk>
<disk type='file'><source file='$pool/hand$1.iso'/><target dev='vdb' bus='virtio'/><readonly/></disk>
<interface type='network'><source network='hand'/><model type='virtio'/></interface>
<serial type='pty'/><video><model type='vga'/></video><controller type='usb' model='none'/><memballoon model='none'/>
<rng model='virtio'><backend model='random'>/dev/urandom</backend></rng></devices></domain>
END
  virsh define "$1.xml"
  virsh start "hand$1"
  until on "$1" true </dev/null; do sleep 1; done
}

# prepare NUMBER IMAGES
prepare() {
  on "$1" sudo bash -e <<END
echo 'nameserver $net.1' >/etc/resolv.conf
printf '%s\n' $net.{10\ hand10,11\ hand11,12\ hand12} >>/etc/hosts
mkdir -p /etc/cni/net.d /etc/containerd /etc/kubernetes/manifests
modprobe -a overlay br_netfilter
sysctl -q net.ipv4.ip_forward=1
for n in 10 11 12; do [ \$n = $1 ] || ip route add 10.244.\$n.0/24 via $net.\$n; done
echo '{"cniVersion": "1.0.0", "name": "hand", "plugins": [{"type": "bridge", "bridge": "cni0", "isDefaultGateway": true,
  "ipam": {"type": "host-local", "ranges": [[{"subnet": "10.244.$1.0/24"}]]}}]}' >/etc/cni/net.d/10.conflist
echo 'version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$REGISTRY/pause:$pause"
cni.bin_dir = "/usr/lib/cni"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options.SystemdCgroup = true' >/etc/containerd/config.toml
echo '[Service]
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
ExecStart=/usr/local/bin/kubelet --config=/var/lib/kubelet/config.yaml --kubeconfig=/etc/kubernetes/kubelet.conf --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf \$KUBELET_KUBEADM_ARGS
Restart=always' >/etc/systemd/system/kubelet.service
systemctl start containerd
printf '$REGISTRY/%s\n' $2 | xargs -n 1 -P 2 ctr -n k8s.io images pull --plain-http >/dev/null
END
}

init() {
  on 10 sudo bash -e <<END
mkdir /root/patches
for name in etcd kube-apiserver kube-controller-manager kube-scheduler; do
  echo "spec: {containers: [{name: \$name, livenessProbe: null, readinessProbe: null, startupProbe: null}]}" >/root/patches/\$name+strategic.yaml
done
echo 'apiVersion: kubeadm.k8s.io/v1beta4
kind: InitConfiguration
bootstrapTokens: [{token: $token}]
patches: {directory: /root/patches}
---
apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v$kubernetes
imageRepository: "$REGISTRY"
encryptionAlgorithm: ECDSA-P256
etcd: {local: {imageTag: $etcd}}
dns: {imageTag: $coredns}
controllerManager: {extraArgs: [{name: leader-elect, value: "false"}]}
scheduler: {extraArgs: [{name: leader-elect, value: "false"}]}' >/root/kubeadm.yml
kubeadm init --skip-phases=addon/coredns --config /root/kubeadm.yml --ignore-preflight-errors=NumCPU,Mem >&2
cat /etc/kubernetes/admin.conf
END
}

rm -f key key.pub
ssh-keygen -q -t ed25519 -N '' -f key
echo "<network><name>hand</name><forward/><bridge stp='off'/><ip address='$net.1' prefix='24'/></network>" >net.xml
virsh net-create net.xml
virsh pool-create-as hand dir --target "$pool" --build
upload base.qcow2 "$IMAGE"

workers=()
for n in 11 12; do
  { boot "$n" 1 2 && prepare "$n" "$WORKER_IMAGES"; } &
  workers+=($!)
done
boot 10 2 3
prepare 10 "$MASTER_IMAGES"
init >kubeconfig
wait "${workers[@]}"

workers=()
for n in 11 12; do
  on "$n" sudo kubeadm join "$net.10:6443" --token "$token" --discovery-token-unsafe-skip-ca-verification </dev/null >&2 &
  workers+=($!)
done
for worker in "${workers[@]}"; do wait "$worker"; done
until [ "$(kubectl --kubeconfig kubeconfig --cache-dir cache get nodes | grep -c ' Ready ')" = 3 ]; do sleep 1; done
