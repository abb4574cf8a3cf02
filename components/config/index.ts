import type { Problem } from "../../common/errors";
import type { DistributionName } from "../../common/node";
import * as checks from "./checks";
import { parseConfig } from "./parse";
import { makePlan, type Plan, withRole } from "./plan";
import type { Environment } from "./proxy";
import type { RawConfig } from "./schema";

const MOST_NODES = 250;

export interface Checked {
  plan: Plan;
  problems: Problem[];
  warnings: Problem[];
}

/** Config in, plan out, with every problem at once. */
export function checkConfig(
  raw: RawConfig,
  distributions: Record<DistributionName, { title: string; rules: checks.Rules }>,
  environment: Environment,
): Checked {
  const { config, problems } = parseConfig(raw);
  const plan = makePlan(config, environment);
  if (plan.nodes.length > MOST_NODES) {
    const message = `has ${plan.nodes.length} nodes, over the limit of ${MOST_NODES}. Remove some, or make several labs.`;
    return { plan, problems: [{ key: "nodes", message }], warnings: [] };
  }
  const { title, rules } = distributions[plan.distribution];
  // A check is left out when a value that it rests on could not be read: it would only judge our default.
  const unless = (unread: RegExp, found: Problem[]): Problem[] =>
    problems.some(({ key }) => unread.test(key)) ? [] : found;
  const hasMaster = withRole(plan, "master").length > 0;
  const sizes = unless(/^distribution$/, checks.sizeProblems(config, plan, rules, title));
  return {
    plan,
    problems: [
      ...problems,
      ...checks.nameProblems(plan),
      ...unless(/^(distribution|nodes\.[^.]*(\.role)?)$/, checks.roleProblems(plan, rules)),
      ...unless(/^network|libvirtUri$/, checks.attachmentProblems(config, plan, environment)),
      ...unless(/^network(\.cidr)?$/, checks.addressProblems(plan)),
      ...unless(/^(distribution|network(\.cidr)?)$/, checks.networkProblems(config, plan, rules)),
      ...unless(/^sources\.guestImage$/, checks.settingProblems(config, plan)),
      ...(hasMaster ? unless(/^distribution$/, rules.problems(plan)) : []),
      ...(plan.allowUndersized ? [] : sizes),
    ],
    warnings: [
      ...(plan.allowUndersized ? sizes : []),
      ...checks.misnamedWorkers(plan),
      ...(rules.warnings?.(plan) ?? []),
    ],
  };
}
