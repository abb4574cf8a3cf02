/** Other places that have the same files, by the start of the usual address. A mirror serves only what has a checksum. */
const FALLBACKS: { usual: string; others: string[]; official?: boolean }[] = [
  {
    usual: "https://cloud.centos.org/centos/",
    others: ["https://mirror.nju.edu.cn/centos-cloud/centos/", "https://mirrors.ustc.edu.cn/centos-cloud/centos/"],
  },
  {
    usual: "https://github.com/pulumi/pulumi/releases/download/v3.248.0/",
    others: ["https://get.pulumi.com/releases/sdk/"],
    official: true,
  },
  ...["pulumi-kubernetes/releases/download/v3.30.2/", "pulumi-command/releases/download/v1.2.1/"].map((release) => ({
    usual: `https://github.com/pulumi/${release}`,
    others: ["https://get.pulumi.com/releases/plugins/"],
    official: true,
  })),
];

/** The addresses to try, in order. */
export function addressesOf({ url, sha256 }: { url: string; sha256?: string }): string[] {
  const known = FALLBACKS.filter(({ usual, official }) => url.startsWith(usual) && (sha256 || official));
  return [url, ...known.flatMap(({ usual, others }) => others.map((other) => other + url.slice(usual.length)))];
}

/** Other hosts of a yum repository, by the last of its usual addresses. yum checks each package's signature all the same. */
const REPOSITORY_FALLBACKS: Record<string, string[]> = {
  "https://archive.kernel.org/centos-vault/7.9.2009/paas/x86_64/openshift-origin311/": [
    "https://mirrors.aliyun.com/centos/7/paas/x86_64/openshift-origin311/",
  ],
};

/** The addresses of one yum repository, followed by its fallbacks. */
export function repositoryAddresses(usual: string[]): string[] {
  return [...usual, ...usual.flatMap((address) => REPOSITORY_FALLBACKS[address] ?? [])];
}

/**
 * Adds the fallbacks to a script that holds a yum repository file. A prepared image's recipe is without them, as a
 * download's is, so that a new fallback leaves the images in caches and bundles valid.
 */
export function withRepositoryFallbacks(script: string): string {
  return script.replace(/(?<=^ {2}|^baseurl=)https:\S+$/gm, (address) => repositoryAddresses([address]).join("\n  "));
}

/**
 * Other registries to which an image's own makers publish it. Nothing pins an image's content, so nobody else's copy
 * belongs here.
 */
const IMAGE_FALLBACKS: { usual: RegExp; other: string }[] = [
  // Docker Hub has lost the two that are left out. https://github.com/openshift/origin/issues/28339
  { usual: /^quay\.io\/(openshift\/origin-(?!control-plane:|console:)[a-z0-9-]+:v3\.11)$/, other: "docker.io/$1" },
  { usual: /^quay\.io\/coreos\/(etcd:v3\.[\d.]+)$/, other: "gcr.io/etcd-development/$1" },
  { usual: /^docker\.io\/(library\/.+)$/, other: "public.ecr.aws/docker/$1" },
];

/** The references to try for an image in a registry, in order. */
export function referencesOf(reference: string): string[] {
  const known = IMAGE_FALLBACKS.filter(({ usual }) => usual.test(reference));
  return [reference, ...known.map(({ usual, other }) => reference.replace(usual, other))];
}
