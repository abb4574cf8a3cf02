#!/bin/bash
# Whether this node can mount the export and write to it.
: "${SERVER:?}" "${EXPORT:?}"

write() {
  local file
  file=$(LC_ALL=C mktemp .okd-lab.XXXXXX 2>&1) || { echo "${file##*: }" && return 1; }
  chown 1000 "$file" || echo "warning: $SERVER squashes root, so images that chown their volume fail. Export with no_root_squash."
  rm "$file"
}

usable() {
  local said exports
  if ! said=$(nfs_programs 2>&1); then
    echo "It has no NFS programs, and yum cannot install them: $(tail -n 1 <<<"$said")"
    return
  fi
  # shellcheck disable=SC2016 # for the inner shell
  if ! said=$(LC_ALL=C timeout 10 bash -c 'exec 3<>"/dev/tcp/$0/2049"' "$SERVER" 2>&1); then
    said=${said:-: no answer}
    echo "It does not reach NFS on $SERVER, port 2049: ${said##*: }. Correct addons.nfs.server, or that host's firewall."
    return
  fi
  said=$(in_export write) && printf %s "$said" && return
  # Only a hint: a server with version 4 alone has no list.
  exports=$(timeout 5 showmount --no-headers -e "$SERVER" | awk '{ print $1 }' | paste -sd ' ')
  case $said in
    *"No such file"* | *"access denied"*) echo "$SERVER does not export $EXPORT to this node." ;;
    *Read-only*) echo "$SERVER exports $EXPORT read-only, or only folders below it." ;;
    *) echo "It cannot write to $SERVER:$EXPORT: $said." ;;
  esac
  echo "addons.nfs.path is the server's export, as in its /etc/exports, and not a client's mount point.${exports:+ It exports: $exports}"
}

check "NFS export" nfs-misconfigured usable
wait
