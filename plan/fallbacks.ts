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
