/** Finds the problems that come from combining values, each of which the schema accepts. */
import { nodeRange, overlap } from "../../common/addresses";
import type { Problem } from "../../common/errors";
import type { DistributionName } from "../../common/node";
import { parseConfig } from "./parse";
import { hypervisorsOf, makePlan, type Plan, type PlannedPack, withRole } from "./plan";
import type { Environment } from "./proxy";
import type { Config, RawConfig } from "./schema";
import { checkSizes, type SizeRules } from "./sizes";
import { isHostName } from "./values";
import { variableTextProblems } from "./variable-text";

const MOST_NODES = 250;

/** What a distribution demands of a plan. */
export interface Rules extends SizeRules {
  /** Ranges that the cluster uses inside, by what they are for. */
  ranges(plan: Plan): Record<string, string>;
  /** What is wrong with the plan's mix of roles. The plan has at least one master. */
  shapeProblem(plan: Plan): string | undefined;
  problems(plan: Plan): Problem[];
  warnings?(plan: Plan): Problem[];
}

function nameProblems(plan: Plan): Problem[] {
  return plan.nodes.flatMap((node, index) => {
    const problem = (message: string): Problem[] => [{ key: `nodes.${node.name}`, message }];
    if (!isHostName(node.name)) {
      return problem("is not a usable host name. Use letters, digits and hyphens, with no dots and not only digits.");
    }
    if (node.fqdn.length > 63) {
      return problem(`gives the host name ${node.fqdn}, over the limit of 63 characters. Shorten it or the domain.`);
    }
    const twice = plan.nodes.slice(0, index).some((other) => other.name === node.name);
    return twice ? problem("is listed twice, since case does not count in host names. Rename one.") : [];
  });
}

function addressProblems(plan: Plan): Problem[] {
  const { cidr, gateway, dns } = plan.network;
  const range = nodeRange(cidr);
  const advice = `Give it a free address from ${range.from} to ${range.to}.`;
  return plan.nodes.flatMap(({ name, address }, index) => {
    const key = `nodes.${name}.address`;
    const twin = plan.nodes.slice(0, index).find((other) => other.address === address && other.name !== name);
    if (!range.has(address)) return [{ key, message: `is ${address}, not a node's address in ${cidr}. ${advice}` }];
    const other = twin?.name ?? { [dns]: "the name server", [gateway]: "the gateway" }[address];
    return other ? [{ key, message: `is ${address}, which ${other} has too. ${advice}` }] : [];
  });
}

/** The three kinds of network exclude each other, and only a bridge spans hypervisors. */
function attachmentProblems({ network, nodes }: Config, plan: Plan, environment: Environment): Problem[] {
  const { existing, bridge, mode, cidr, gateway, dns } = network;
  const hypervisors = hypervisorsOf(plan, environment);
  const onBridgeOnly = "is for network.bridge only. On a libvirt network it is the range's first address. Remove it.";
  const rules: [isBroken: unknown, key: string, message: string][] = [
    [existing && bridge, "bridge", "excludes network.existing. Remove one."],
    [mode && (existing || bridge), "mode", "is for the lab's own network, not for one that it joins. Remove it."],
    [bridge && !cidr, "cidr", `is needed with a bridge. Copy the range from: ip -4 route show dev ${bridge}`],
    [gateway && !bridge, "gateway", onBridgeOnly],
    [dns && !bridge, "dns", onBridgeOnly],
    [gateway && cidr && !overlap(cidr, `${gateway}/32`), "gateway", `is ${gateway}, outside ${cidr}. Correct one.`],
    [
      hypervisors.length > 1 && !bridge,
      "bridge",
      `is needed, as the nodes are on ${hypervisors.length} hypervisors: ${hypervisors.join(", ")}. Name a bridge that joins them, such as br0.`,
    ],
  ];
  const withoutAddress = Object.entries(bridge ? nodes : {}).filter(([, { address }]) => !address);
  const needed = "is needed on a bridge, where the lab cannot see which are taken. Give one outside your DHCP range.";
  return [
    ...rules.filter(([isBroken]) => isBroken).map(([, key, message]) => ({ key: `network.${key}`, message })),
    ...withoutAddress.map(([name]) => ({ key: `nodes.${name}.address`, message: needed })),
  ];
}

/** The default role is easily overlooked, and a built lab cannot change its shape. */
function misnamedWorkers(plan: Plan): Problem[] {
  return withRole(plan, "worker").flatMap(({ name }) => {
    const role = /^(master|lb|infra)\d*$/.exec(name)?.[1];
    return role ? { key: `nodes.${name}`, message: `is a worker, whatever its name. Did you mean role: ${role}?` } : [];
  });
}

function networkProblems(config: Config, plan: Plan, rules: Rules): Problem[] {
  const key = "network.cidr";
  const { cidr, existing } = plan.network;
  if (existing && existing !== "default" && !config.network.cidr) {
    return [{ key, message: `is needed to join ${existing}. Copy its range from: virsh net-dumpxml ${existing}` }];
  }
  const reserved = { loopback: "127.0.0.0/8", "link-local": "169.254.0.0/16", multicast: "224.0.0.0/3" };
  return Object.entries({ ...reserved, ...rules.ranges(plan) })
    .filter(([, range]) => overlap(cidr, range))
    .map(([use, range]) => ({
      key,
      message: `is ${cidr}, which overlaps the ${use} range ${range}. Choose another, such as 192.168.123.0/24.`,
    }));
}

function settingProblems(config: Config, plan: Plan): Problem[] {
  const problems = variableTextProblems(config);
  for (const { name } of plan.nodes.filter(({ group }) => group && plan.distribution !== "okd")) {
    problems.push({
      key: `nodes.${name}.variables.openshift_node_group_name`,
      message: "is for OKD only. Remove it, or set distribution: okd.",
    });
  }
  if (plan.sources.guestImageSha256 && !plan.sources.guestImage) {
    problems.push({ key: "sources.guestImageSha256", message: "checks sources.guestImage. Set both or neither." });
  }
  return problems;
}

/** Makes the plan for a config, and finds all of its problems at once. */
export function checkConfig(
  raw: RawConfig,
  distributions: Record<DistributionName, { title: string; rules: Rules }>,
  environment: Environment,
  pack?: PlannedPack,
): { plan: Plan; problems: Problem[]; warnings: Problem[] } {
  const { config, problems } = parseConfig(raw);
  const plan = { ...makePlan(config, environment), ...(pack && { pack }) };
  if (plan.nodes.length > MOST_NODES) {
    const message = `has ${plan.nodes.length} nodes, over the limit of ${MOST_NODES}. Remove some, or make several labs.`;
    return { plan, problems: [{ key: "nodes", message }], warnings: [] };
  }
  const { title, rules } = distributions[plan.distribution];
  // A check is left out when a value that it rests on could not be read: it would only judge our default.
  const unlessUnread = (keys: RegExp, found: Problem[]): Problem[] =>
    problems.some(({ key }) => keys.test(key)) ? [] : found;
  const hasMaster = withRole(plan, "master").length > 0;
  const ofShape = hasMaster ? rules.shapeProblem(plan) : "has no master. Give one node role: master.";
  const sizes = checkSizes(config, plan, rules, title);
  return {
    plan,
    problems: [
      ...problems,
      ...nameProblems(plan),
      ...unlessUnread(/^(distribution|nodes\.[^.]*(\.role)?)$/, ofShape ? [{ key: "nodes", message: ofShape }] : []),
      ...unlessUnread(/^network|libvirtUri$/, attachmentProblems(config, plan, environment)),
      ...unlessUnread(/^network(\.cidr)?$/, addressProblems(plan)),
      ...unlessUnread(/^(distribution|network(\.cidr)?)$/, networkProblems(config, plan, rules)),
      ...unlessUnread(/^sources\.guestImage$/, settingProblems(config, plan)),
      ...(hasMaster ? unlessUnread(/^distribution$/, rules.problems(plan)) : []),
      ...unlessUnread(/^distribution$/, sizes.problems),
    ],
    warnings: [
      ...unlessUnread(/^distribution$/, sizes.warnings),
      ...misnamedWorkers(plan),
      ...(rules.warnings?.(plan) ?? []),
    ],
  };
}
