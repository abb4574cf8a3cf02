# shellcheck shell=bash
# Sourced by lab and test: makes sure of Node.js and the npm packages, in the checkout $root.
: "${root:?}"

version=$(node --version 2>/dev/null || echo none)
if ! printf 'v20.18.1\n%s\n' "${version/none/v0}" | sort -CV; then
  echo "okd-lab needs Node.js 20.18.1 or later, and found $version. Get it from https://nodejs.org." >&2
  exit 1
fi

if [ ! "$root/node_modules/.package-lock.json" -nt "$root/package-lock.json" ]; then
  echo "Installing npm packages (usually 30 seconds, once)" >&2
  # Their install scripts only download Pulumi plugins, which Pulumi does itself when it needs them.
  (cd "$root" && npm ci --ignore-scripts --no-audit --no-fund >&2) || exit 1
fi
