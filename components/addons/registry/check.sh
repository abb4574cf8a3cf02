#!/bin/bash
# Asks the registry HOST for /v2/ and for the manifest of IMAGE, as this node's runtime would.
: "${SCHEME:?}" "${HOST:?}" "${IMAGE?}" "${LOGIN?}" "${PROXY?}" "${NO_PROXY?}"
ca=${CA-${CLUSTER_CA:-}}
types=application/vnd.docker.distribution.manifest.v2+json,application/vnd.docker.distribution.manifest.list.v2+json
types+=,application/vnd.oci.image.manifest.v1+json,application/vnd.oci.image.index.v1+json

# get URL [AUTHORIZATION]: sets said, status and code. The login goes in on standard input, past the process list.
get() {
  said=$(http_proxy=$PROXY https_proxy=$PROXY no_proxy=$NO_PROXY LC_ALL=C \
    curl -vsS --connect-timeout 10 --max-time 20 ${ca:+--cacert "$bundle"} -H "Accept: $types" -K - \
    -w '\n%{http_code}' --url "$1" <<<"${2:+header = \"Authorization: $2\"}" 2>&1)
  status=$? code=${said##*$'\n'}
}

# Follows a challenge for a token, which is what most hosted registries give.
get_as_user() {
  local challenge token pattern='"(access_)?token": *"([^"]+)"'
  get "$1" "${LOGIN:+Basic $LOGIN}"
  challenge=$(sed -n 's/^< www-authenticate: bearer //Ip' <<<"$said" | tr -d '"\r')
  [ "$code" = 401 ] && [ -n "$challenge" ] || return 0
  challenge=$(sed -E 's/^realm=//; s/, ?(service|scope|error)=/\&\1=/g; s/&/?/; s/ /%20/g' <<<"$challenge")
  get "$challenge" "${LOGIN:+Basic $LOGIN}"
  [[ $said =~ $pattern ]] && token=${BASH_REMATCH[2]} && get "$1" "Bearer $token"
}

# A handshake also fails when the two sides share no protocol, and plain HTTP would then give the login away.
handshake() {
  local words
  words=$(grep -m1 '^curl:' <<<"$said")
  get "http://$HOST/v2/"
  case $code in
    200 | 401) echo "$HOST speaks plain HTTP, and was asked in TLS. Write http:// in addons.registry.url." ;;
    *) echo "The TLS handshake with $HOST fails: $words" ;;
  esac
}

reason() {
  case $status:$code:$said in
    0:200:*) ;;
    0:400:*HTTPS*) echo "$HOST speaks TLS, and was asked in plain HTTP. Write https:// in addons.registry.url." ;;
    0:40[13]:*) echo "$HOST refuses the login (status $code). Correct addons.registry.user and password." ;;
    0:404:*/manifests/*) echo "[image-not-found] $HOST does not have the image $IMAGE. Push it, or correct addons.registry.images." ;;
    0:*) echo "$HOST answers $code, and may be no registry. Correct addons.registry.url." ;;
    6:*) echo "[dns-broken] The name of $HOST does not resolve. Correct addons.registry.url." ;;
    *"No route to host"* | *"is unreachable"*) echo "There is no route to $HOST: a firewall rejects this node, or the address is wrong." ;;
    7:*) echo "$HOST refuses the connection: nothing listens there. Start the registry, or correct the port." ;;
    28:*) echo "$HOST does not answer within the timeout: a firewall drops this node's packets." ;;
    35:*) handshake ;;
    51:* | 60:*) echo "[registry-cert-untrusted] The certificate of $HOST is not trusted. Name its CA in addons.registry.caFile." ;;
    *) echo "$HOST cannot be asked: $(grep -m1 '^curl:' <<<"$said")" ;;
  esac
}

registry() {
  bundle=$(mktemp)
  cat /etc/ssl/certs/ca-{certificates,bundle}.crt - <<<"$ca" >"$bundle"
  get_as_user "$SCHEME://$HOST/v2/"
  if [ "$code" = 200 ] && [ -n "$IMAGE" ]; then get_as_user "$SCHEME://$HOST/v2/${IMAGE%:*}/manifests/${IMAGE##*:}"; fi
  reason
  rm "$bundle"
}

check registry registry-unreachable registry
wait
