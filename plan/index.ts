import * as checks from "./checks";
import type { Problem } from "./errors";
import { parseConfig } from "./parse";
import { makePlan, type Plan } from "./plan";
import type { DistributionName, RawConfig } from "./schema";

export interface Checked {
  plan: Plan;
  problems: Problem[];
  warnings: Problem[];
}

/** Config in, plan out, with every problem at once. */
export function checkConfig(raw: RawConfig, rulesByName: Record<DistributionName, checks.Rules>): Checked {
  const { config, problems } = parseConfig(raw);
  const plan = makePlan(config);
  const rules = rulesByName[plan.distribution];
  // A check is left out when a value that it rests on could not be read: it would only judge our default.
  const unless = (unread: RegExp, found: Problem[]): Problem[] =>
    problems.some(({ key }) => unread.test(key)) ? [] : found;
  const sizes = unless(/^distribution$/, checks.sizeProblems(config, plan, rules));
  return {
    plan,
    problems: [
      ...problems,
      ...checks.nameProblems(plan),
      ...unless(/^nodes\.[^.]*(\.role)?$/, checks.roleProblems(plan)),
      ...unless(/^network(\.cidr)?$/, checks.addressProblems(plan)),
      ...unless(/^(distribution|network(\.cidr)?)$/, checks.networkProblems(config, plan, rules)),
      ...unless(/^sources\.guestImage$/, checks.settingProblems(plan)),
      ...unless(/^distribution$/, rules.problems(plan)),
      ...(plan.allowUndersized ? [] : sizes),
    ],
    warnings: plan.allowUndersized ? sizes : [],
  };
}
