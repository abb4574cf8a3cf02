/**
 * Which resources hold the user's data, and what a change to them loses. The program, `lab diff` and the prompts all
 * ask here. It reads only types, names and inputs that every release has recorded.
 */
import type { Inputs } from "../common/resources";
import { addonHolding } from "./addons";
import type { Holding } from "./addons/addon";

export interface Resource {
  /** The whole token, such as `okd-lab:index:Volume`. */
  type: string;
  name: string;
  inputs: object;
}

/** What a run does with a resource. `op` is Pulumi's word for it. */
export interface ResourceStep extends Resource {
  op: string;
}

export interface Loss {
  /** The steps that cause it. */
  steps: ResourceStep[];
  /** A clause with no full stop, such as "node02 loses its disk". */
  message: string;
}

export const DISK = "okd-lab:index:Volume";
export const VM = "okd-lab:index:Domain";
const LOGIN = "okd-lab:index:Login";

/** What the resource holds, and the name of the Lab that it is part of. */
export function holdingOf({ type, name, inputs }: Resource): (Holding & { lab: string }) | undefined {
  if (type === DISK) {
    const { stem, backing, holdsCluster } = inputs as Inputs["Volume"];
    // A base image can be made again.
    if (!backing) return undefined;
    const losses = [...(holdsCluster ? ["the cluster is lost"] : []), `${stem} loses its disk`];
    return { lab: name.slice(0, -`-${stem}-disk`.length), losses };
  }
  const [, lab = "", addon = "", part = ""] = /^(.*)-addon-([a-z]+)-(.+)$/.exec(name) ?? [];
  const holding = addonHolding(addon, part);
  return holding && { ...holding, lab };
}

export function nodeOfVm({ inputs }: Resource): string {
  return (inputs as Inputs["Domain"]).node;
}

export function isVmOf(lab: string, resource: Resource): boolean {
  return resource.type === VM && resource.name === `${lab}-${nodeOfVm(resource)}`;
}

function lossesThrough(step: ResourceStep, all: ResourceStep[]): Loss[] {
  const holding = holdingOf(step);
  if (!holding) return [];
  const { lab, losses, alsoWhenMade, whenNodesStop } = holding;
  const named = losses.map((message) => ({ steps: [step], message }));
  if (step.op === "delete" || step.op === "replace") return named;
  if (step.op === "create") {
    const inUse = all.some(({ type, name, op }) => type === LOGIN && name === `${lab}-login` && op !== "create");
    return alsoWhenMade && inUse ? named : [];
  }
  if (!whenNodesStop) return [];
  const stopping = all.filter((each) => isVmOf(lab, each) && ["update", "replace", "delete"].includes(each.op));
  if (!stopping.length) return [];
  return [{ steps: stopping, message: whenNodesStop(stopping.map(nodeOfVm).sort().join(", ")) }];
}

/** A snapshot needs every disk that it was saved on. When the cluster is lost too, that says more. */
function snapshotLosses(steps: ResourceStep[]): Loss[] {
  const gone = steps.filter((step) => step.type === DISK && holdingOf(step) && ["delete", "replace"].includes(step.op));
  const lostLabs = gone
    .filter(({ inputs }) => (inputs as Inputs["Volume"]).holdsCluster)
    .map((disk) => holdingOf(disk)?.lab);
  const workers = gone.filter((disk) => !lostLabs.includes(holdingOf(disk)?.lab));
  return workers.length ? [{ steps: workers, message: "any snapshot that the lab has can never be restored" }] : [];
}

/** `steps` must have the resources that stay as they are too, since one can lose data through another's change. */
export function lossesOf(steps: ResourceStep[]): Loss[] {
  return [...snapshotLosses(steps), ...steps.flatMap((step) => lossesThrough(step, steps))];
}

/** Each message once. */
export function messagesOf(losses: Loss[]): string[] {
  return [...new Set(losses.map(({ message }) => message))];
}
