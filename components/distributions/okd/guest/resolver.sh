#!/bin/bash
: "${NAMESERVER:?}"

# The image can carry its builder's name server. After the install the file belongs to OKD's dispatcher script.
grep -qs 99-origin-dns /etc/resolv.conf || echo "nameserver $NAMESERVER" >/etc/resolv.conf
