/** What changes to resources lose of the user's data. The program, `lab diff` and the prompts all ask here. */
import { migrated } from "../common/migration";
import { type Description, type Holding, type Inputs, ofType, type Resource } from "../common/resources";
import { addonHolding } from "./addons";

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

export function diskHolding({ stem, holdsCluster }: Pick<Inputs["Volume"], "stem" | "holdsCluster">): Holding {
  return { losses: [...(holdsCluster ? ["the cluster is lost"] : []), `${stem} loses its disk`] };
}

/** Version 0.1.0 has stored neither `lab` nor `holds`, so they are taken from the names that it gave. */
function releasedDescription(resource: Resource): Description {
  const withoutEnd = (end: string): string => resource.name.slice(0, -end.length);
  const [disk] = ofType("Volume", [resource]);
  if (disk) return { lab: withoutEnd(`-${disk.inputs.stem}-disk`), holds: diskHolding(disk.inputs) };
  const [vm] = ofType("Domain", [resource]);
  if (vm) return { lab: withoutEnd(`-${vm.inputs.node}`) };
  if (ofType("Login", [resource]).length) return { lab: withoutEnd("-login") };
  const [, lab, addon = "", step = ""] = /^(.*)-addon-([a-z]+)-(.+)$/.exec(resource.name) ?? [];
  return resource.type.startsWith("okd-lab:") ? { lab, holds: addonHolding(addon, step) } : {};
}

/** A stored resource in today's form, with its Lab and what it holds. */
export function described<Stored extends Resource>(stored: Stored): Stored {
  const resource = migrated(stored);
  if (resource.inputs.lab !== undefined) return resource;
  return { ...resource, inputs: { ...resource.inputs, ...releasedDescription(resource) } };
}

function isRemoved({ op }: ResourceStep): boolean {
  return op === "delete" || op === "replace";
}

function lossesThrough(step: ResourceStep, all: ResourceStep[]): Loss[] {
  const { lab, holds } = step.inputs;
  if (!holds) return [];
  const sameLab = all.filter(({ inputs }) => inputs.lab === lab);
  const losses = holds.losses.map((message) => ({ steps: [step], message }));
  if (isRemoved(step)) return losses;
  if (step.op === "create") {
    const isInUse = ofType("Login", sameLab).some(({ op }) => op !== "create");
    return holds.alsoWhenMade && isInUse ? losses : [];
  }
  const stopping = ofType("Domain", sameLab).filter((vm) => isRemoved(vm) || vm.op === "update");
  if (!holds.whenNodesStop || !stopping.length) return [];
  const nodes = stopping.map(({ inputs }) => inputs.node).sort();
  return [{ steps: stopping, message: `${holds.whenNodesStop} ${nodes.join(", ")}` }];
}

/** A snapshot needs every disk that it was saved on. When the cluster is lost too, that says more. */
function snapshotLosses(steps: ResourceStep[]): Loss[] {
  const gone = ofType("Volume", steps).filter(isRemoved);
  const lostLabs = gone.filter(({ inputs }) => inputs.holdsCluster).map(({ inputs }) => inputs.lab);
  const labStays = ({ inputs }: ResourceStep): boolean => !lostLabs.includes(inputs.lab);
  const workers = gone.filter(labStays);
  if (workers.length) return [{ steps: workers, message: "any snapshot that the lab has can never be restored" }];
  const further = ofType("ExtraDisk", steps).filter(isRemoved).filter(labStays);
  return further.length
    ? [{ steps: further, message: "any snapshot that includes that disk can never be restored" }]
    : [];
}

/** `steps` must have the resources that stay as they are too, since one can lose data through another's change. */
export function lossesOf(steps: ResourceStep[]): Loss[] {
  return [...snapshotLosses(steps), ...steps.flatMap((step) => lossesThrough(step, steps))];
}

/** Each message once. */
export function messagesOf(losses: Loss[]): string[] {
  return [...new Set(losses.map(({ message }) => message))];
}
