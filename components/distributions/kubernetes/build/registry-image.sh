#!/bin/bash
# Writes a docker-archive with Debian's registry, under the name that the official image has for it.
set -euo pipefail
: "${OUT:?}" "${MIRROR_SCRIPT:?}"
umask 022

mapfile -t mirror < <(bash -c "$MIRROR_SCRIPT")
mmdebstrap --quiet --variant=extract --architectures=amd64 --include=docker-registry bookworm debian.tar "${mirror[@]}"
mkdir debian
tar -C debian -xf debian.tar --exclude=./dev --exclude=./var --exclude=./usr/share
install -D debian/usr/bin/docker-registry root/bin/registry
install -D debian/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2 root/lib64/ld-linux-x86-64.so.2
install -D -t root/lib/x86_64-linux-gnu debian/lib/x86_64-linux-gnu/libc.so.6

tar -C root --owner=0 --group=0 --sort=name --mtime=@0 -cf layer.tar .
printf '{"architecture":"amd64","os":"linux","config":{"Env":["PATH=/bin"]},"rootfs":{"type":"layers","diff_ids":["sha256:%s"]}}' \
  "$(sha256sum layer.tar | cut -d' ' -f1)" >config.json
echo '[{"Config":"config.json","Layers":["layer.tar"]}]' >manifest.json
tar -cf "$OUT/registry.tar" manifest.json config.json layer.tar
