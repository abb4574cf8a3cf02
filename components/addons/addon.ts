import type { AddonName } from "../../common/addons";
import type { Image } from "../../common/artefact";
import type { Problem } from "../../common/errors";
import type { KubeObject } from "../../common/kube-object";
import type { Node } from "../../common/node";
import type { Holding } from "../../common/resources";
import type { Plan } from "../config/plan";
import type { Blueprint } from "../distributions/distribution";

export type PlannedLab = Pick<Blueprint, "plan" | "distribution">;

/** A script that runs as root on some nodes at once, and is safe to repeat. It may print check results. */
export interface NodeStep {
  name: string;
  /** Continues "Could not ...". */
  what: string;
  /** Before the first playbook; or once the cluster runs, with its CA in `$CLUSTER_CA`, before or after the objects. */
  when: "prepared" | "installed" | "proved";
  nodes: Node[];
  script: string;
  /** Runs when the add-on is turned off, and before the step is done for another `subject`. */
  undo?: string;
  subject?: string;
  secret?: boolean;
  /** Whether `lab verify` runs it again. */
  isCheck?: boolean;
}

/** What an add-on is made of. It only renders data. */
export interface Parts<Facts> {
  /** The images to preload on a node. The preflight checks that they can be had. */
  images(node: Node): Image[];
  /** Images that only the prover uses. The preflight checks them too. */
  otherImages?: Image[];
  /** Problems with the user's files. They stop `up` before any VM is made, but do not stop a preview. */
  fileProblems?: string[];
  steps: NodeStep[];
  /** The objects are made stage by stage, and removed in the reverse order. */
  objects: KubeObject[][];
  /** All that its prover needs. A change of these, or of an object, proves the add-on again. */
  facts: Facts;
  /** For the stack's output `addons`, and the end of `up`. */
  outputs?: Record<string, string>;
}

export interface Addon<Name extends AddonName, Facts> {
  /** Add-ons that must be proved first, if they are on. */
  after?: AddonName[];
  /** The user's data, by the name of the step that holds it. What its objects hold goes under `proof`. */
  holds: Record<string, Holding>;
  problems(settings: NonNullable<Plan["addons"][Name]>, lab: PlannedLab): Problem[];
  parts(settings: NonNullable<Plan["addons"][Name]>, lab: PlannedLab): Parts<Facts>;
}
