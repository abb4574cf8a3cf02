import { labCommand } from "../common/command";
import type { Progress } from "./host/wait";
import { isUnknown } from "./wire";

/** Where long work says what it does. */
export interface Reporter {
  /** The message shows until the next one replaces it. */
  progress: Progress;
  /** The messages of these two stay in the output. */
  tell(message: string): void;
  warn(message: string): void;
}

/** For a long step to time its own parts, such as a playbook's phases. */
export interface Timing {
  /** In words, if this host has timed that part before. */
  usualOf(part: string): string | undefined;
  record(part: string, seconds: number): void;
  /** Says that the time of the whole step will tell nothing of the next one's, as after a second attempt. */
  discard(): void;
}

/** Runs the work of one step, and may add to the progress that it shows. */
export type Follow = <T>(
  step: { urn: string; op: "create" | "update" | "delete"; inputs: object },
  show: Progress,
  work: (followed: Pick<Context, "progress" | "timing">) => Promise<T>,
) => Promise<T>;

export interface Context extends Reporter {
  /** The resource's name in the program. */
  name: string;
  /** This is there for a kind of step that is timed. */
  timing?: Timing;
  /** From this call on, a failure leaves the resource in the state, with its new inputs and `more` over them. */
  exists(id?: string, more?: object): void;
}

/** Why a built lab cannot follow a change. */
export interface Refusal {
  reason: string;
  /** What the rebuild that could follow it would lose. */
  loss?: string;
}

/** What the change of one input does. An empty list of refusals does nothing. */
export type Effect = "replace" | "update" | "at creation only" | Refusal[];

/** An effect, or a function that tells it from the values. It needs neither the hypervisor nor a guest. */
export type Rule<Inputs, Value> = Effect | ((from: Value, to: Value, olds: Inputs, news: Inputs) => Effect);

/** The compiler demands a rule for every input, so that none can be forgotten. */
export type OnChange<Inputs> = { [Key in keyof Required<Inputs>]: Rule<Inputs, Inputs[Key]> };

/** One type of resource. */
export interface Handler<Inputs> {
  onChange: OnChange<Inputs>;
  /**
   * Looks at the real thing in every preview and `up`, if no input has changed and all are known. It changes nothing.
   * It gives a sentence on what is amiss, if anything is, and the resource is then updated.
   */
  inspect?(inputs: Inputs): Promise<string | undefined>;
  /** Runs when the engine checks a resource that is new or that the user replaces, in a preview too. It may throw. */
  checkNew?(inputs: Inputs): Promise<void>;
  /** For what has a fixed name, or must be undone before it is done again. */
  deleteBeforeReplace?: boolean;
  /** Outputs that are secret whatever the inputs. */
  secrets?: string[];
  /** Without an id the resource gets a random one, so that whatever is triggered by its id runs again. */
  create(inputs: Inputs, context: Context): Promise<{ id?: string; outputs?: object }> | Promise<void>;
  /** Gives the outputs, if there are any. Without it, an update runs `create` again. */
  update?(id: string, olds: Inputs, news: Inputs, context: Context): Promise<unknown>;
  /** For a refresh. Gives the inputs that have drifted, or undefined if the thing is gone. */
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

/** The rules for inputs that are used when the resource is made, and whose later change does nothing. */
export function atCreationOnly<Key extends string>(...keys: Key[]): Record<Key, Effect> {
  return Object.fromEntries(keys.map((key) => [key, "at creation only"])) as Record<Key, Effect>;
}

/** The rule for an input that a built lab cannot change. `what` is the user's name for it. */
export function refuse(what: string): (from: unknown, to: unknown) => Effect {
  return (from, to) => (isUnknown(to) ? [] : [needsRebuild(what, from, to)]);
}
