#!/bin/bash
# Writes one docker-archive per image, from conda-forge's programs and Debian's libraries.
set -euo pipefail
: "${OUT:?}" "${CONDA:?}" "${MIRROR_SCRIPT:?}"
umask 022

mapfile -t mirror < <(bash -c "$MIRROR_SCRIPT")
mmdebstrap --quiet --variant=extract --architectures=amd64 --include=iptables,conntrack,netbase,busybox-static \
  bookworm debian.tar "${mirror[@]}"
mkdir debian
tar -C debian -xf debian.tar --exclude=./dev --exclude=./var --exclude=./usr/share --exclude=gconv

# pack NAME FOLDER CONFIG
pack() {
  install -d -m 1777 "$2/tmp"
  tar -C "$2" --owner=0 --group=0 --sort=name --mtime=@0 -cf layer.tar .
  printf '{"architecture":"amd64","os":"linux","config":{"Env":["PATH=%s"],%s},"rootfs":{"type":"layers","diff_ids":["sha256:%s"]}}' \
    /usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$3" "$(sha256sum layer.tar | cut -d' ' -f1)" >config.json
  echo '[{"Config":"config.json","Layers":["layer.tar"]}]' >manifest.json
  tar -cf "$OUT/$1.tar" manifest.json config.json layer.tar
}

mkdir -p busybox/bin busybox/etc
cp debian/bin/busybox busybox/bin/
for applet in $(busybox/bin/busybox --list); do [ -e "busybox/bin/$applet" ] || ln -s busybox "busybox/bin/$applet"; done
echo 'root:x:0:0:root:/:/bin/sh' >busybox/etc/passwd
pack busybox busybox '"Cmd":["sh"]'
# As process 1, sleep would ignore the signal that ends a pod.
pack pause busybox '"Entrypoint":["sh","-c","trap exit TERM INT; sleep 2147483647 & wait"]'

cp -a debian kube-proxy
for name in {iptables,ip6tables}{,-save,-restore}; do ln -sf xtables-nft-multi "kube-proxy/usr/sbin/$name"; done
printf 'icmp 1 ICMP\ntcp 6 TCP\nudp 17 UDP\nsctp 132 SCTP\n' >kube-proxy/etc/protocols

for name in etcd coredns kube-apiserver kube-controller-manager kube-scheduler kube-proxy; do
  install -D "$CONDA/bin/$name" "$name/usr/local/bin/$name"
  # ldd calls the Kubernetes programs static, yet they do not start without the loader.
  [ -d "$name/lib64" ] || install -D debian/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2 "$name/lib64/ld-linux-x86-64.so.2"
  pack "$name" "$name" "\"Entrypoint\":[\"/usr/local/bin/$name\"]"
done
