import { checkConfig } from "../plan";
import { ConfigError, type Problem } from "../plan/errors";
import type { Plan } from "../plan/plan";
import type { DistributionName, RawConfig } from "../plan/schema";
import type { Distribution } from "./distribution";
import { kubernetes } from "./kubernetes";
import { okd } from "./okd";

const DISTRIBUTIONS: Record<DistributionName, Distribution> = { okd, kubernetes };

/** A checked plan with the distribution that renders it. */
export interface Blueprint {
  plan: Plan;
  distribution: Distribution;
  warnings: string[];
}

/** Throws one ConfigError with every problem, after any that the caller has already found. */
export function blueprint(raw: RawConfig, where: string, found: Problem[] = []): Blueprint {
  const { plan, problems, warnings } = checkConfig(raw, DISTRIBUTIONS, process.env);
  if (found.length + problems.length) throw new ConfigError([...found, ...problems], where);
  return {
    plan,
    distribution: DISTRIBUTIONS[plan.distribution],
    warnings: warnings.map(({ key, message }) => `${key} ${message}`),
  };
}
