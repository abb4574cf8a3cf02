import { labCommand } from "../common/command";
import type { Progress } from "./host/wait";

export interface Context {
  /** The resource's name in the program. */
  name: string;
  /** Shows on the resource's line until the next message. */
  progress: Progress;
  /** These two stay in the output. */
  tell(message: string): void;
  warn(message: string): void;
  /**
   * From here on a failure leaves this id in the state, for the next update or a destroy. The new inputs are recorded
   * with it, except for those in `unchanged`.
   */
  exists(id: string, unchanged?: object): void;
}

/** Why a built lab cannot follow a change. */
export interface Refusal {
  reason: string;
  /** What the rebuild that could follow it would lose. */
  loss?: string;
}

/** One type of resource. An input that is in none of its lists counts at creation only. */
export interface Handler<Inputs> {
  replacedBy: (keyof Inputs)[];
  updatedBy: (keyof Inputs)[];
  /** More changes, for an input whose effect depends on its values. */
  compare?(olds: Inputs, news: Inputs): { replaces?: (keyof Inputs)[]; updates?: (keyof Inputs)[] };
  /** More inputs, from those of the last run, which the engine records even if nothing changed. Secrets stay wrapped. */
  remember?(olds: Partial<Inputs>, news: Inputs): Partial<Inputs>;
  /** Inputs that a built lab cannot change, each with the config key behind it. */
  fixed?: { [Key in keyof Inputs]?: string };
  /** More reasons to refuse a change. Like the lists, it needs neither hypervisor nor guest. A string names no loss. */
  refusals?(olds: Inputs, news: Inputs): (Refusal | string)[];
  /** Runs when the engine checks a resource that is new or that the user replaces, in a preview too. It may throw. */
  checkNew?(inputs: Inputs): Promise<void>;
  /** For what has a fixed name, or must be undone before it is done again. */
  deleteBeforeReplace?: boolean;
  /** Outputs that are secret whatever the inputs. */
  secrets?: string[];
  create(inputs: Inputs, context: Context): Promise<{ id: string; outputs?: object }>;
  /** Gives the outputs, if there are any. Without it, an update runs `create` again. */
  update?(id: string, olds: Inputs, news: Inputs, context: Context): Promise<unknown>;
  /** The inputs that have drifted, or undefined if the thing is gone. */
  read?(id: string, state: Inputs): Promise<Partial<Inputs> | undefined>;
  delete?(id: string, state: Inputs, context: Context): Promise<void>;
}

export const WHOLE_LAB = "the cluster and every disk";

/** The refusal of a change that only a new lab can have. */
export function needsRebuild(what: string, from: unknown, to: unknown): Refusal {
  const reason =
    `${what} would change from ${from ?? "none"} to ${to ?? "none"}, which a built lab cannot follow. ` +
    `Change it back, or lose ${WHOLE_LAB} with: ${labCommand("rebuild")}`;
  return { reason, loss: WHOLE_LAB };
}
