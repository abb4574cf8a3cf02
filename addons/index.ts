import type { Problem } from "../plan/errors";
import type { Addon, AddonName, Holding, Lab, Parts } from "./addon";
import { etcd } from "./etcd";
import { kubesphere } from "./kubesphere";
import { nfs } from "./nfs";
import { registry } from "./registry";

/** Each comes after those that it may need. */
const ADDONS: { [Name in AddonName]-?: Addon<Name, unknown> } = { nfs, registry, etcd, kubesphere };

export interface Chosen extends Parts<unknown> {
  name: AddonName;
  after: AddonName[];
}

function each<T>(lab: Lab, use: (name: AddonName, addon: Addon<AddonName, unknown>, settings: never) => T): T[] {
  return (Object.keys(ADDONS) as AddonName[]).flatMap((name) => {
    const settings = lab.plan.addons[name];
    return settings ? [use(name, ADDONS[name], settings as never)] : [];
  });
}

export function addonProblems(lab: Lab): Problem[] {
  return each(lab, (_name, addon, settings) => addon.problems(settings, lab)).flat();
}

/** The add-ons that are on. */
export function addonsOf(lab: Lab): Chosen[] {
  return each(lab, (name, addon, settings) => {
    const parts = addon.parts(settings, lab);
    const images: Chosen["images"] = (node) => (node.role === "lb" ? [] : parts.images(node));
    return { name, after: addon.after ?? [], ...parts, images };
  });
}

/** The user's data in an add-on's step or object of this name. The add-on need not be on. */
export function addonHolding(addon: string, part: string): Holding | undefined {
  if (!Object.hasOwn(ADDONS, addon)) return undefined;
  const { holds } = ADDONS[addon as AddonName];
  return Object.hasOwn(holds, part) ? holds[part] : undefined;
}

export function addonOutputs(lab: Lab): Record<string, string> {
  return Object.fromEntries(addonsOf(lab).flatMap(({ outputs = {} }) => Object.entries(outputs)));
}
