#!/bin/bash
# Prints the Debian mirror that this host uses. Where it has none, mmdebstrap takes its own default.
# shellcheck disable=SC2016 # apt expands the field
apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' 2>/dev/null | grep -m1 '^http' || true
