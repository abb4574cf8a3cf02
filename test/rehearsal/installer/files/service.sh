#!/bin/bash
# Starts a program in the working folder, now and at every boot.
# usage: service.sh NAME COMMAND...
set -euo pipefail
printf '%s\n' '[Unit]' After=network-online.target StartLimitIntervalSec=0 '[Service]' "WorkingDirectory=$PWD" "ExecStart=${*:2}" \
  Restart=always '[Install]' WantedBy=multi-user.target >"/etc/systemd/system/$1.service"
systemctl enable --quiet --now "$1"
