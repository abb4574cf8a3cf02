#!/bin/bash
# Runs a command with loopback as its only network and an empty /run. Whatever it starts ends with it.
# shellcheck disable=SC2016 # for the inner shell
exec unshare --net --mount --pid --fork --kill-child --mount-proc bash -euc '
  mount -t tmpfs tmpfs /run
  ip link set lo up
  unset HTTP_PROXY HTTPS_PROXY ALL_PROXY http_proxy https_proxy all_proxy LIBVIRT_DEFAULT_URI KUBECONFIG "${!PULUMI_@}"
  "$@"
  exit' - "$@"
