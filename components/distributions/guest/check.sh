#!/bin/bash
# Goes ahead of a script of checks. provider/preflight/results.ts reads what they print.
: "${PROXY?}" "${NO_PROXY?}"

# check NAME CAUSE COMMAND...: in the background. The command prints what is wrong, or nothing.
# It may start with "warning:", and then with another cause in square brackets.
check() {
  {
    local said status=failed cause=$2 pattern='^(warning: )?(\[([a-z-]+)\] )?(.*)'
    said=$("${@:3}" 2>/dev/null | tr '\n\t' '  ')
    [[ $said =~ $pattern ]]
    if [ -z "$said" ]; then status=ok; elif [ -n "${BASH_REMATCH[1]}" ]; then status=warning; fi
    printf '%s\t%s\t%s\t%.2000s\n' "$status" "$1" "${BASH_REMATCH[3]:-$cause}" "${BASH_REMATCH[4]}"
  } &
}

# Prints curl's status and the HTTP status. The proxy goes by a variable, since its password would show in arguments.
ask() {
  local answer
  answer=$(http_proxy=$PROXY https_proxy=$PROXY no_proxy=$NO_PROXY \
    curl -skLg -o /dev/null -w '%{http_code} %{http_connect}' --connect-timeout 5 --max-time 8 --url "$1")
  echo "$? $answer"
}
