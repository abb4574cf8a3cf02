#!/bin/bash
# Master Install restarts the node service, so a control plane that is only slow would never get to finish starting.
: "${PORT:?}"

echo "=== waiting for the control plane"
while [ "$SECONDS" -lt 600 ]; do
  if [ "$(curl -sk --noproxy '*' --max-time 10 "https://127.0.0.1:$PORT/healthz/ready")" = ok ]; then
    echo "The control plane answers."
    exit
  fi
  sleep 5
done
echo "The control plane does not answer after 10 minutes."
