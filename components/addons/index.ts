import type { AddonName } from "../../common/addons";
import type { Problem } from "../../common/errors";
import type { Holding } from "../../common/resources";
import type { Addon, Parts, PlannedLab } from "./addon";
import { etcd } from "./etcd";
import { kubesphere } from "./kubesphere";
import { nfs } from "./nfs";
import { registry } from "./registry";

/** Each add-on is listed after those that it may need. */
const ADDONS: { [Name in AddonName]-?: Addon<Name, unknown> } = { nfs, registry, etcd, kubesphere };

export interface EnabledAddon extends Parts<unknown> {
  name: AddonName;
  after: AddonName[];
}

function enabled({ plan }: PlannedLab): { name: AddonName; addon: Addon<AddonName, unknown>; settings: never }[] {
  const names = (Object.keys(ADDONS) as AddonName[]).filter((name) => plan.addons[name]);
  return names.map((name) => ({ name, addon: ADDONS[name], settings: plan.addons[name] as never }));
}

export function addonProblems(lab: PlannedLab): Problem[] {
  return enabled(lab).flatMap(({ addon, settings }) => addon.problems(settings, lab));
}

export function addonsOf(lab: PlannedLab): EnabledAddon[] {
  return enabled(lab).map(({ name, addon, settings }) => {
    const parts = addon.parts(settings, lab);
    const images: EnabledAddon["images"] = (node) => (node.role === "lb" ? [] : parts.images(node));
    return { name, after: addon.after ?? [], ...parts, images };
  });
}

/** The user's data in an add-on's step of this name. The add-on need not be on. */
export function addonHolding(addon: string, part: string): Holding | undefined {
  if (!Object.hasOwn(ADDONS, addon)) return undefined;
  const { holds } = ADDONS[addon as AddonName];
  return Object.hasOwn(holds, part) ? holds[part] : undefined;
}

export function addonOutputs(lab: PlannedLab): Record<string, string> {
  return Object.fromEntries(addonsOf(lab).flatMap(({ outputs = {} }) => Object.entries(outputs)));
}
