#!/bin/bash
# Runs a command that can write only to $HOME, with a throwaway /etc that names the invented hosts.
# shellcheck disable=SC2016 # for the inner shell
exec unshare --mount --uts bash -euc '
  mkdir -p "$HOME"/{upper,work}
  mount -t overlay etc -o "lowerdir=/etc,upperdir=$HOME/upper,workdir=$HOME/work" /etc
  mkdir -p /etc/ansible /etc/origin
  cp "$HOME/hosts.txt" /etc/hosts
  mount --bind "$HOME" "$HOME"
  mount -o remount,bind,ro /
  exec "$@"' - "$@"
