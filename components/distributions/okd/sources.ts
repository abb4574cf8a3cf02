/** Where OKD's parts come from today, unless the stack's `sources` says otherwise. */
import { type Artefact, fileFrom, isUrl } from "../../../common/artefact";
import { repositoryAddresses } from "../../../common/fallbacks";
import type { Node } from "../../../common/node";
import { masterOf, type Plan } from "../../config/plan";
import { INSTALLER_FOLDER, type Upload } from "../distribution";

export const KEYS_FOLDER = "/opt/okd-lab/keys";
const KEYS_IN_INSTALLER = "roles/openshift_repos/files/origin/gpg_keys";
const RPMS_FOLDER = "/opt/okd-lab/rpms";

/** The vault refuses some requests now and then. yum takes the next address when one fails. */
const VAULTS = ["https://vault.centos.org/7.9.2009", "https://archive.kernel.org/centos-vault/7.9.2009"];
const EPEL = ["https://archives.fedoraproject.org", "https://dl.fedoraproject.org"];

const inVaults = (path: string): string[] => VAULTS.map((base) => `${base}/${path}/`);

/** The usual addresses of each yum repository, in the order that yum tries them. common/fallbacks.ts has more. */
export const PUBLIC_REPOSITORIES = {
  base: inVaults("os/x86_64"),
  updates: inVaults("updates/x86_64"),
  extras: inVaults("extras/x86_64"),
  origin: inVaults("paas/x86_64/openshift-origin311"),
  // For Ansible 2.9, which every node installs and extras has dropped.
  epel: EPEL.map((host) => `${host}/pub/archive/epel/7/x86_64/`),
};

/** The file that shows whether one of those addresses has a repository. */
export function indexOf(address: string): string {
  return `${address}repodata/repomd.xml`;
}

export function guestImage({ sources }: Plan): Artefact {
  if (sources.guestImage) return fileFrom("guest image", sources.guestImage, sources.guestImageSha256);
  return fileFrom(
    "CentOS 7 image",
    "https://cloud.centos.org/centos/7/images/CentOS-7-x86_64-GenericCloud-2211.qcow2",
    "284aab2b23d91318f169ff464bce4d53404a15a0618ceb34562838c59af4adea",
  );
}

export function client({ sources }: Plan): Artefact {
  if (sources.client) return fileFrom("oc client", sources.client);
  return fileFrom(
    "oc client",
    "https://github.com/openshift/origin/releases/download/v3.11.0/openshift-origin-client-tools-v3.11.0-0cbc58b-linux-64bit.tar.gz",
    "4b0f07428ba854174c58d2e38287e5402964c9a9355f6c359d1242efd0990da3",
  );
}

function installer({ sources }: Plan): Artefact {
  if (sources.installer) return fileFrom("installer", sources.installer);
  // openshift-ansible-3.11.1159-1, the branch's last. The tag v3.11.0 points at images that were deleted.
  const commit = "9ad1cd9f258606d0abbbf018384aeb4f7adb1ba7";
  return { kind: "git", name: "installer", url: "https://github.com/openshift/openshift-ansible.git", commit };
}

export function uploads(plan: Plan, node: Node): Upload[] {
  const { rpms } = plan.sources;
  const content = installer(plan);
  const all: Upload[] = [{ name: "keys", content, part: KEYS_IN_INSTALLER, path: KEYS_FOLDER }];
  if (node === masterOf(plan)) all.push({ name: "installer", content, path: INSTALLER_FOLDER });
  if (rpms && !isUrl(rpms)) all.push({ name: "rpms", content: fileFrom("RPM repository", rpms), path: RPMS_FOLDER });
  return all;
}

export function mirrors({ sources: { rpms } }: Plan): string[] {
  // CentOS's base repository is the one to ask: every node needs it, and Origin's fallback host does not have it.
  if (!rpms) return repositoryAddresses(PUBLIC_REPOSITORIES.base).map(indexOf);
  return isUrl(rpms) ? [`${rpms}/repodata/repomd.xml`] : [];
}

/** The text of the one repository file that nodes use. Guest preparation imports the keys. */
export function repositories({ sources: { rpms } }: Plan): string {
  const all = rpms ? { mirror: [isUrl(rpms) ? rpms : `file://${RPMS_FOLDER}`] } : PUBLIC_REPOSITORIES;
  const section = ([name, urls]: [string, string[]]): string =>
    `[okd-lab-${name}]\nname=okd-lab ${name}\nbaseurl=${urls.join("\n  ")}\nfailovermethod=priority\nenabled=1\ngpgcheck=1\n${rpms ? "metadata_expire=0\n" : ""}`;
  return Object.entries(all).map(section).join("\n");
}
