#!/bin/bash
# Every program on an invented host's PATH is a link to this file. It notes the call, and then runs the real program,
# unless that would need CentOS, a kernel of its own or a cluster.
name=${0##*/}

note() {
  printf '{"kind": "%s", "name": "%s", "host": "%s", "by": "%s"}\n' "$1" "$2" "$HOST" "${ASKED_BY:-}" >>/shared/asked
}

yum() {
  local kind=package word
  [[ " $* " == *" install "* ]] || return 0
  [[ $* != *--downloadonly* ]] || kind=download
  for word; do [[ $word == -* || $word == install ]] || note $kind "$word"; done
}

note program "$name"
case $name in
yum) yum "$@" ;;
oc) exec "$PYTHON" /stand-ins/oc.py "$@" ;;
keytool) exec "$JAVA/bin/keytool" "$@" ;;
which) note program "$1" && command -v "$1" ;;
hostname) echo "$HOST" ;;
ip) echo "default via 192.0.2.1 dev eth0" ;;
nmcli) echo eth0:connected ;;
systemctl) echo ActiveState=active ;;
curl) printf ok ;;
getsebool) echo "$1 --> off" ;;
repoquery) echo 1.13.1 ;;
docker)
  case $1 in
  pull) note image "$2" ;;
  version) echo '"1.13.1"' ;;
  info)
    echo '{"Driver": "overlay2", "DriverStatus": [["Backing Filesystem", "xfs"]],'
    echo '"KernelVersion": "3.10.0-1160", "OperatingSystem": "CentOS Linux 7"}'
    ;;
  esac
  ;;
createrepo | iptables | journalctl | mpathconf | restorecon | rpm) ;;
semanage | setsebool | sleep | sysctl | timedatectl | update-ca-trust) ;;
*) exec "$(PATH=/usr/bin:/usr/sbin type -P "$name")" "$@" ;;
esac
