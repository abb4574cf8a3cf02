#!/bin/bash
# The Python of an invented host, which is named by the link to this file. Each has its own name, facts and config.
name=$(basename "$0")
mkdir -p "$HOME/hosts/$name"/{ansible,origin}
# shellcheck disable=SC2016 # for the inner shell
exec unshare --uts --mount bash -euc '
  hostname "$0"
  for folder in ansible origin; do mount --bind "$HOME/hosts/$0/$folder" "/etc/$folder"; done
  exec "$PREFIX/bin/python" "$@"' "$name" "$@"
