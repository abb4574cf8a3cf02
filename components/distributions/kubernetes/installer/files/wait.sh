#!/bin/bash
# Waits for a new API server for as long as it makes progress, however slow the machine is. kubeadm's own wait has a
# fixed limit. It gives up after QUIET_SECONDS without progress.
: "${API:?}" "${QUIET_SECONDS:?}" "${POD_LOGS:?}"

# Progress is a sign that has not been seen before: a container's first log, a message from another place in a
# program's source, or another readiness check that passes. There are only so many, so a crash loop runs out of them.
signs_of_progress() {
  local file
  for file in "$POD_LOGS"/kube-system_*/*/0.log; do echo "$file"; done
  grep -sohE '[a-z_]+\.go:[0-9]+\]' "$POD_LOGS"/kube-system_*/kube-apiserver/*.log || true
  grep -F '[+]' <<<"$1" || true
}

why_not_ready() {
  local newest
  echo "The API server is not ready, and has made no progress for $QUIET_SECONDS seconds: $(grep -vF '[+]' <<<"$1" | head -n 3 | tr '\n' ' ' | cut -c 1-300)"
  newest=$(find -L "$POD_LOGS"/kube-system_*/kube-apiserver -name '*.log' 2>/dev/null | sort -V | tail -n 1) || true
  if [ -z "$newest" ]; then
    echo "The kubelet has not started it."
  else
    echo "Its log ends with:"
    tail -n 3 "$newest" | cut -c 1-300
  fi
}

await_api() {
  local answer known='' now last_progress=$SECONDS
  until answer=$(curl --silent --show-error --insecure --noproxy '*' --max-time 60 "$API/readyz?verbose" 2>&1) &&
    [[ $answer == *"check passed"* ]]; do
    now=$({ signs_of_progress "$answer" && echo "$known"; } | LC_ALL=C sort -u)
    if [ "$now" != "$known" ]; then last_progress=$SECONDS; fi
    known=$now
    if ((SECONDS - last_progress >= QUIET_SECONDS)); then fail "$(why_not_ready "$answer")"; fi
    sleep $((QUIET_SECONDS < 10 ? 1 : 10))
  done
}
