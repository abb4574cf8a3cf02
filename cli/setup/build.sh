#!/bin/bash
# Builds Go programs. Each of BUILDS is "module-folder program package".
set -euo pipefail
: "${OUT:?}" "${MODULES:?}" "${BUILDS:?}" "${VERSION:?}"
if [ -n "${GO_PREFIX:-}" ]; then PATH=$GO_PREFIX/bin:$PATH; fi

# Unoptimised, which builds in half the time. The build cache would be 6 GB, so it goes with this folder.
export CGO_ENABLED=0 GOGC=400 GOCACHE=${GOCACHE:-$PWD/cache}
for build in "${BUILDS[@]}"; do
  read -r module program package <<<"$build"
  go build -C "$MODULES/$module" -buildvcs=false -gcflags='all=-N -l -dwarf=false' -o "$OUT/$program" \
    -ldflags "-s -w -X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=$VERSION" "$package"
done
