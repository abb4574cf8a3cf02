#!/bin/bash
# Outlives the command pack, and clears up after it however that ends: it removes each PATH, and leaves no VM paused.
# It takes orders on standard input, and answers each with its status. The pausing is done here too, so that none can
# still be under way when the VMs are resumed.
# usage: guardian.sh PATH... -- [URI DOMAIN]...
trap '' PIPE
paths=()
while [ "$1" != -- ]; do
  paths+=("$1")
  shift
done
shift
vms=("$@")

on_all() {
  local index job jobs=() status=0
  for ((index = 0; index < ${#vms[@]}; index += 2)); do
    virsh --quiet --connect "${vms[index]}" "$1" --domain "${vms[index + 1]}" </dev/null >&2 &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do wait "$job" || status=1; done
  return $status
}

last=resume
while read -r order; do
  last=$order
  on_all "$order"
  echo $?
done
# Nobody reads the output any more, and a write to it would end virsh.
[ "$last" = resume ] || on_all resume 2>/dev/null
rm -rf -- "${paths[@]}"
