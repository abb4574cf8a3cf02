/** From a built lab's record to what its pack says of it. */
import { X509Certificate } from "node:crypto";
import { gatewayOf } from "../../common/addresses";
import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import type { LabOrigin, LabRecord, RecordedCluster } from "../../common/lab-record";
import { valueAt } from "../../common/leaves";
import type { PackDescription } from "../../common/packs/format";
import { formatMiB } from "../../common/size";
import { parseConfig } from "../config/parse";
import { makePlan, type Plan } from "../config/plan";
import { hasPassword } from "../config/proxy";
import type { RawConfig } from "../config/schema";
import { distributionNamed } from "../distributions";
import type { Distribution } from "../distributions/distribution";
import { DEFAULT_VERSION } from "../distributions/kubernetes/releases";
import { portable } from "./config";

const DAY_MS = 86_400_000;

export interface Packable {
  origin: LabOrigin;
  cluster: RecordedCluster;
  plan: Plan;
  distribution: Distribution;
}

/** The logins that the config has put on the nodes, in the user's words. */
function givenLogins({ proxyUrl }: LabOrigin, { addons, install, nodeVariables }: Plan): string[] {
  const variables = [install.variables, ...Object.values(nodeVariables)].flatMap((each) => Object.entries(each));
  const isLogin = ([name, value]: [string, unknown]): boolean =>
    name === "oreg_auth_password" ? Boolean(value) : name.includes("proxy") && /:\/\/[^/\s]*@/.test(String(value));
  return [
    ...(hasPassword({ url: proxyUrl }) ? ["the proxy's login, from proxy.url or the environment"] : []),
    ...(addons.registry?.password ? ["the registry's login, from addons.registry.password"] : []),
    ...new Set(variables.filter(isLogin).map(([name]) => `the login in the inventory variable ${name}`)),
  ];
}

/** Throws unless the lab is finished, and can be given to other people. `remedy` says how to get a finished one. */
export function packable({ origin, cluster, machines }: LabRecord, remedy: string): Packable {
  const plan = origin && makePlan(parseConfig(origin.settings).config, {});
  const names = (nodes: string[]): string => nodes.toSorted().join();
  if (!plan || !cluster || names(plan.nodes.map(({ name }) => name)) !== names(machines.map(({ node }) => node))) {
    throw new LabError(`Only a lab that an up of this release has finished can be packed. ${remedy}`);
  }
  const logins = givenLogins(origin, plan);
  if (logins.length) {
    throw new LabError(
      ["No pack was written, since the nodes' disks hold:", ...logins.map((login) => `  - ${login}`)].join("\n") +
        "\nA removed login stays in freed blocks. So take it out of the config, and make new disks with: " +
        `${labCommand("rebuild")}\ndocs/guides/packs.md shows how to build a lab without it.`,
    );
  }
  if (plan.addons.nfs?.server) {
    throw new LabError(
      "No pack was written, since the volumes are on your own NFS server, where every copy would write into this " +
        "lab's folders. Pack a lab without addons.nfs.server.",
    );
  }
  return { origin, cluster, plan, distribution: distributionNamed(plan.distribution) };
}

/**
 * When the lab's first certificate runs out that a copy cannot renew. `read` has the dates from the masters, if they
 * run. Otherwise the certificates count as unchanged since the install, at which the lab's own was made.
 */
export function expiryOf({ origin, cluster, plan, distribution }: Packable, read: Date[]): string {
  const { ca, certificate } = cluster.api;
  const days = distribution.copies.lasting?.days(plan) ?? Infinity;
  const installed = Date.parse(new X509Certificate(certificate).validFrom);
  const estimate = origin.expires ? Date.parse(origin.expires) : installed + days * DAY_MS;
  const ofMasters = read.length ? read.map((date) => date.getTime()) : [estimate];
  return new Date(Math.min(Date.parse(new X509Certificate(ca).validTo), ...ofMasters)).toISOString();
}

/** What a later release could give another default is written out. The disks' sizes are those that were found. */
export function configOf({ origin: { settings }, plan }: Packable, packed: PackDescription["nodes"]): RawConfig {
  const { distribution, domain, adminUser, addons, network } = plan;
  const written = Object.entries((settings.nodes ?? {}) as RawConfig);
  const nodes = packed.map(({ name, disk, extraDisks }) => {
    const { role, address, cpus, memoryMiB = 0 } = plan.nodes.find((node) => node.name === name) ?? {};
    const variables = valueAt(written.find(([key]) => key.toLowerCase() === name)?.[1], ["variables"]);
    const [own, ...disks] = [disk, ...extraDisks].map(({ sizeGiB }) => `${Math.ceil(sizeGiB)}GiB`);
    return [name, { role, address, cpus, memory: formatMiB(memoryMiB), disk: own, disks, variables }];
  });
  const hasUsualRouter = network.gateway === gatewayOf(network.cidr) && network.dns === network.gateway;
  return portable({
    ...settings,
    ...{ distribution, domain, adminUser, addons },
    kubernetesVersion: distribution === "kubernetes" ? (plan.kubernetesVersion ?? DEFAULT_VERSION) : undefined,
    network: hasUsualRouter ? { cidr: network.cidr } : network,
    nodes: Object.fromEntries(nodes),
  });
}
