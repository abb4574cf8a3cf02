import type { Problem } from "../../common/errors";
import type { DistributionName } from "../../common/node";
import * as checks from "./checks";
import { parseConfig } from "./parse";
import { makePlan, type Plan, withRole } from "./plan";
import type { Environment } from "./proxy";
import type { RawConfig } from "./schema";

const MOST_NODES = 250;

/** Makes the plan for a config, and finds all of its problems at once. */
export function checkConfig(
  raw: RawConfig,
  distributions: Record<DistributionName, { title: string; rules: checks.Rules }>,
  environment: Environment,
): { plan: Plan; problems: Problem[]; warnings: Problem[] } {
  const { config, problems } = parseConfig(raw);
  const plan = makePlan(config, environment);
  if (plan.nodes.length > MOST_NODES) {
    const message = `has ${plan.nodes.length} nodes, over the limit of ${MOST_NODES}. Remove some, or make several labs.`;
    return { plan, problems: [{ key: "nodes", message }], warnings: [] };
  }
  const { title, rules } = distributions[plan.distribution];
  // A check is left out when a value that it rests on could not be read: it would only judge our default.
  const unlessUnread = (keys: RegExp, found: Problem[]): Problem[] =>
    problems.some(({ key }) => keys.test(key)) ? [] : found;
  const hasMaster = withRole(plan, "master").length > 0;
  const sizes = unlessUnread(/^distribution$/, checks.sizeProblems(config, plan, rules, title));
  return {
    plan,
    problems: [
      ...problems,
      ...checks.nameProblems(plan),
      ...unlessUnread(/^(distribution|nodes\.[^.]*(\.role)?)$/, checks.roleProblems(plan, rules)),
      ...unlessUnread(/^network|libvirtUri$/, checks.attachmentProblems(config, plan, environment)),
      ...unlessUnread(/^network(\.cidr)?$/, checks.addressProblems(plan)),
      ...unlessUnread(/^(distribution|network(\.cidr)?)$/, checks.networkProblems(config, plan, rules)),
      ...unlessUnread(/^sources\.guestImage$/, checks.settingProblems(config, plan)),
      ...(hasMaster ? unlessUnread(/^distribution$/, rules.problems(plan)) : []),
      ...(plan.allowUndersized ? [] : sizes),
    ],
    warnings: [
      ...(plan.allowUndersized ? sizes : []),
      ...checks.misnamedWorkers(plan),
      ...(rules.warnings?.(plan) ?? []),
    ],
  };
}
