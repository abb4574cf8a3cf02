#!/bin/bash
# Gives the CentOS 7 cloud image repositories that answer, and PACKAGES.
set -euo pipefail
: "${REPOSITORIES:?}" "${KEYS_FOLDER:?}" "${PACKAGES:?}" "${OWN_REPOSITORY:?}"

yum_retrying() {
  for _ in 1 2; do
    yum -y "$@" && return
    yum clean expire-cache
    sleep 10
  done
  yum -y "$@"
}

# yum takes its copy of a repository's index for an answer, so that goes first.
a_mirror_answers() {
  rm -rf /var/cache/yum/*
  while read -r mirror; do
    yum -q --setopt=timeout=10 --setopt=retries=1 --disablerepo='*' --enablerepo="$mirror" makecache fast </dev/null && return
  done < <(sed -n 's/^\[\(.*\)\]$/\1/p' /etc/yum.repos.d/okd-lab.repo)
  return 1
}

# The stock mirrors are gone. Files are emptied and not removed, so that no package puts them back.
for file in /etc/yum.repos.d/CentOS-*.repo /etc/yum.repos.d/epel{,-testing}.repo; do
  [[ $file == *'*'* ]] || echo '# Replaced by okd-lab.repo' >"$file"
done
printf %s "$REPOSITORIES" >/etc/yum.repos.d/okd-lab.repo
# A prepared image has the installer's packages. They come first, and where no mirror answers they are all there is.
if [ -e "$OWN_REPOSITORY/repodata/repomd.xml" ]; then
  if a_mirror_answers; then
    sed -i '/^\[/a skip_if_unavailable=1' /etc/yum.repos.d/okd-lab.repo
  else
    echo "No mirror answers, so this node has only the prepared image's packages."
    : >/etc/yum.repos.d/okd-lab.repo
  fi
  printf '\n[okd-lab-prepared]\nname=okd-lab prepared\nbaseurl=file://%s\ngpgcheck=1\ncost=100\n' "$OWN_REPOSITORY" \
    >>/etc/yum.repos.d/okd-lab.repo
fi
rpm --import /etc/pki/rpm-gpg/RPM-GPG-KEY-CentOS-7 "$KEYS_FOLDER/openshift-ansible-CentOS-SIG-PaaS"

# EPEL's key comes in epel-release, so that package must come from extras.
yum_retrying --disablerepo='okd-lab-epel*' install ca-certificates epel-release
rpm --import /etc/pki/rpm-gpg/RPM-GPG-KEY-EPEL-7
# yum is content when only some of the names exist.
yum_retrying --setopt=skip_missing_names_on_install=False install "${PACKAGES[@]}"
