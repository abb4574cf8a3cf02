import { ConfigError, type Problem } from "../../common/errors";
import type { DistributionName } from "../../common/node";
import { addonProblems } from "../addons";
import { checkConfig } from "../config/checks";
import { withStandIns } from "../config/encrypted";
import { parseConfig } from "../config/parse";
import { withRole } from "../config/plan";
import type { RawConfig } from "../config/schema";
import { manifestsOf } from "../manifests/planned";
import { withPackedConfig } from "../packs/config";
import { firstStartProblems } from "../packs/first-start";
import { packOf, packProblems } from "../packs/planned";
import { userProblems } from "../users/planned";
import type { Blueprint, Distribution } from "./distribution";
import { kubernetes } from "./kubernetes";
import { okd } from "./okd";
import { variableProblems } from "./variable-checks";

const DISTRIBUTIONS: Record<DistributionName, Distribution> = { okd, kubernetes };

export function distributionNamed(name: DistributionName): Distribution {
  return DISTRIBUTIONS[name];
}

/**
 * Throws one ConfigError with every problem, after any that the caller has already found. `stack` is the
 * project's name with the stack's, under which a built lab's pack is known.
 */
export function blueprint(raw: RawConfig, where: string, found: Problem[] = [], stack = "none"): Blueprint {
  const pack = packOf(raw, stack, where);
  const settings = pack ? withPackedConfig(raw, pack.config) : raw;
  const known = withStandIns(settings);
  const { plan, problems, warnings } = checkConfig(known.raw, DISTRIBUTIONS, process.env, pack);
  const distribution = DISTRIBUTIONS[plan.distribution];
  // Other problems would mostly follow from a disagreement, such as a packed address outside the stack's range.
  const disagreements = known.judge(packProblems(plan, distribution));
  if (disagreements.length && !parseConfig(known.raw).problems.length) {
    throw new ConfigError([...found, ...disagreements], where);
  }
  // An add-on whose own setting could not be read would only be judged by our default.
  const isUnreadable = (key: string): boolean =>
    problems.some((each) => each.key.startsWith(key.split(".", 2).join(".")));
  const ofAddons = addonProblems({ plan, distribution }).filter(({ key }) => !isUnreadable(key));
  const judgesVariables = !isUnreadable("distribution") && withRole(plan, "master").length > 0;
  const ofVariables = judgesVariables ? variableProblems(plan, distribution) : [];
  const passwords = judgesVariables ? distribution.access.passwords(plan) : undefined;
  const ofUsers = isUnreadable("users") ? [] : userProblems(plan, Object.keys(passwords?.inventoryUsers ?? {}));
  const judgesManifests =
    !ofUsers.length && !["distribution", "kubernetesVersion", "users", "manifests"].some(isUnreadable);
  const ofManifests = judgesManifests ? manifestsOf({ plan, distribution }) : { problems: [], warnings: [] };
  // A value that is written wrongly is not judged a second time.
  const reported = new Set(found.map(({ key }) => key));
  const others = [...problems, ...ofVariables, ...ofAddons, ...ofUsers, ...ofManifests.problems].filter(
    ({ key }) => !reported.has(key),
  );
  const ofValues = known.judge(others.filter(({ anyValue }) => !anyValue));
  const all = [...found, ...ofValues, ...others.filter(({ anyValue }) => anyValue)];
  if (all.length) throw new ConfigError(all, where);
  // Only the state knows whether the lab has started, so up is the one to refuse these.
  const ofFirstStart = pack?.isStarted ? [] : firstStartProblems({ plan, distribution });
  const notes = [...known.notes, ...warnings, ...ofManifests.warnings, ...ofFirstStart].map(
    ({ key, message }) => `${key} ${message}`,
  );
  return { plan, distribution, settings, warnings: notes };
}
