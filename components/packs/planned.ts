/** The pack that a stack starts from, and where the stack disagrees with it. */
import { isDeepStrictEqual } from "node:util";
import { gatewayOf } from "../../common/addresses";
import { ConfigError, type Problem } from "../../common/errors";
import { isControlPlane, type Node } from "../../common/node";
import { BadPack, type Pack } from "../../common/packs/format";
import { keptPacks } from "../../common/packs/kept";
import { readPack } from "../../common/packs/source";
import { isPlaceholder } from "../config/encrypted";
import { parseConfig } from "../config/parse";
import { makePlan, type Plan, type PlannedPack } from "../config/plan";
import { chooseProxy } from "../config/proxy";
import type { RawConfig } from "../config/schema";
import type { Distribution } from "../distributions/distribution";
import { portable } from "./config";

const ANOTHER_LAB = "or build a lab of your own without startFrom";

function findPack(raw: RawConfig, stack: string): PlannedPack | undefined {
  const { config, problems } = parseConfig({ startFrom: raw.startFrom, proxy: raw.proxy });
  const { startFrom } = config;
  const wrong = problems.find(({ key }) => key === "startFrom");
  if (wrong) throw new BadPack(wrong.message);
  if (!startFrom) return undefined;
  const kept = keptPacks(stack).find(({ source }) => source === startFrom || isPlaceholder(raw.startFrom));
  if (!kept && isPlaceholder(raw.startFrom)) {
    throw new BadPack("is encrypted, so this command cannot read the pack before the first up. Use preview or doctor.");
  }
  const pack = kept ?? readPack(startFrom, chooseProxy(config.proxy, process.env));
  const packed = portable(pack.config);
  const [unreadable] = parseConfig(packed).problems;
  if (unreadable || !packedPlan({ config: packed }).nodes.some(({ role }) => role === "master")) {
    throw new BadPack(`names a pack whose ${unreadable?.key ?? "nodes"} this release cannot read. Upgrade okd-lab.`);
  }
  return { ...pack, config: packed, stack, isStarted: kept !== undefined };
}

/** Without its pack nothing else of the config can be judged, so that problem is thrown alone. */
export function packOf(raw: RawConfig, stack: string, where: string): PlannedPack | undefined {
  if (raw.startFrom === undefined) return undefined;
  try {
    return findPack(raw, stack);
  } catch (error) {
    throw error instanceof BadPack ? new ConfigError([{ key: "startFrom", message: error.flaw }], where) : error;
  }
}

/** The lab as it was packed. */
export function packedPlan({ config }: Pick<Pack, "config">): Plan {
  return makePlan(parseConfig(config).config, {});
}

function differences(own: Record<string, unknown>, packed: Record<string, unknown>): Problem[] {
  return Object.keys(packed)
    .filter((key) => key in own && own[key] !== packed[key])
    .map((key) => ({
      key,
      message: `differs from the pack's ${packed[key] ?? "default"}, which its cluster cannot change. Remove it, ${ANOTHER_LAB}.`,
    }));
}

function bridgeProblems({ network }: Plan, packed: Plan): Problem[] {
  const { cidr, gateway, dns } = packed.network;
  if (network.bridge)
    return differences(
      { "network.gateway": network.gateway, "network.dns": network.dns },
      { "network.gateway": gateway, "network.dns": dns },
    );
  if (gateway === gatewayOf(cidr) && dns === gateway) return [];
  const message = `is needed, since the pack's nodes use the router ${gateway} and the name server ${dns}. Name a bridge that has those.`;
  return [{ key: "network.bridge", message }];
}

function fixedOf({ name, role, address, group }: Node): Record<string, unknown> {
  const key = `nodes.${name}`;
  return { [`${key}.role`]: role, [`${key}.address`]: address, [`${key}.variables.openshift_node_group_name`]: group };
}

function diskProblems(own: Node, packed: Node, isStarted: boolean): Problem[] {
  const problems: Problem[] = [];
  if (own.diskGiB < packed.diskGiB) {
    const message = `is ${own.diskGiB}GiB, and the packed disk cannot shrink from ${packed.diskGiB}GiB. Raise it, or machine.disk.`;
    problems.push({ key: `nodes.${own.name}.disk`, message });
  }
  const { extraDisksGiB: packedSizes = [] } = packed;
  // A lab that stands may lose a further disk, as any other may.
  const ownSize = (index: number): number => own.extraDisksGiB?.[index] ?? (isStarted ? Infinity : 0);
  if (packedSizes.some((size, index) => ownSize(index) < size)) {
    const list = packedSizes.map((size) => `${size}GiB`).join(", ");
    problems.push({ key: `nodes.${own.name}.disks`, message: `must begin with the pack's [${list}], or larger ones.` });
  }
  return problems;
}

function nodeProblems(plan: Plan, packed: Plan, isStarted: boolean): Problem[] {
  const notIn =
    ({ nodes }: Plan) =>
    (node: Node): boolean =>
      !nodes.some(({ name }) => name === node.name);
  const [added, leftOut] = [plan.nodes.filter(notIn(packed)), packed.nodes.filter(notIn(plan))];
  const problems = packed.nodes.flatMap((node) => {
    const own = plan.nodes.find(({ name }) => name === node.name);
    // The workers of a lab that stands may be rebuilt in any form.
    if (isStarted && !isControlPlane(node.role)) return [];
    return own ? [...differences(fixedOf(own), fixedOf(node)), ...diskProblems(own, node, isStarted)] : [];
  });
  for (const { name, role } of leftOut.filter((node) => isControlPlane(node.role))) {
    problems.push({
      key: "nodes",
      message: `lacks ${name}, the pack's ${role}, whose name the certificates have. Add it.`,
    });
  }
  for (const { name, role } of added.filter((node) => isControlPlane(node.role))) {
    problems.push({
      key: `nodes.${name}`,
      message: `is a ${role} that the pack lacks, and only workers can join. Remove it.`,
    });
  }
  if (!problems.length && !isStarted && added[0] && leftOut[0]) {
    const message =
      `has ${added[0].name} in place of the pack's ${leftOut[0].name}, and a packed node cannot be renamed. ` +
      "Use the pack's name. To replace the node, start the lab first.";
    problems.push({ key: "nodes", message });
  }
  return problems;
}

/** What the stack sets otherwise than the pack's certificates and disks have it. Later checks rest on earlier ones. */
export function packProblems(
  plan: Plan,
  distribution: Distribution,
  isStarted = plan.pack?.isStarted ?? false,
): Problem[] {
  if (!plan.pack) return [];
  const packed = packedPlan(plan.pack);
  const compare = (fixed: (each: Plan) => Record<string, unknown>): Problem[] =>
    differences(fixed(plan), fixed(packed));
  const checks = [
    () =>
      compare((each) => ({ distribution: each.distribution, domain: each.domain, "network.cidr": each.network.cidr })),
    () => [...bridgeProblems(plan, packed), ...nodeProblems(plan, packed, isStarted)],
    () => compare((each) => distribution.installer.fixedSettings(each)),
    () =>
      compare((each) => {
        const { routeDomain, router } = distribution.access.endpoints(each);
        return {
          "install.variables.openshift_master_default_subdomain": routeDomain,
          "The node that serves routes": router.name,
        };
      }),
  ];
  for (const check of checks) {
    const problems = check();
    if (problems.length) return problems;
  }
  return [];
}

/** Whether the stack has all the pack's nodes, and no other. */
export function hasPackedNodes({ nodes, pack }: Plan): boolean {
  const names = (all: { name: string }[] = []): string[] => all.map(({ name }) => name).sort();
  return isDeepStrictEqual(names(nodes), names(pack?.nodes));
}
