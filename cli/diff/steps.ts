/** Reads `pulumi preview --json`. It only words the engine's verdicts, and makes none of its own. */
import { lossesOf, messagesOf, type ResourceStep } from "../../components/losses";
import type { Refusal } from "../../provider/handler";
import { identify } from "../../provider/provider";
import { type Patch, patches } from "./patches";
import type { Preview, State, Step } from "./preview";

/** Starts the warning that our plugin gives in place of a failed check. The refusal follows as JSON. */
export const REFUSAL = "Refused: ";

const OPS = ["delete", "replace", "update", "create"] as const;

export interface Change {
  resource: string;
  type: string;
  op: (typeof OPS)[number];
  node: string | null;
  losesData: boolean;
}

export interface Effect {
  /** What a reviewer must not miss, the worst first. */
  headlines: string[];
  changes: Change[];
  refusals: string[];
  patches: Patch[];
}

function stateOf(step: Step): State {
  return step.newState ?? step.oldState ?? {};
}

function typeOf({ urn }: Step): string {
  return identify(urn).type.replace(/^okd-lab:index:|^command:remote:/, "");
}

/** A Domain has the name of the Machine and the Guest that hold its node's steps. */
function nodeFinder(steps: Step[]): (step: Step) => string | null {
  const domains = steps.filter((step) => typeOf(step) === "Domain");
  const nodes = new Map(domains.map((step) => [identify(step.urn).name, String(stateOf(step).inputs?.node)]));
  return (step) => {
    const owner = typeOf(step) === "Membership" ? step.urn.replace(/-membership$/, "") : (stateOf(step).parent ?? "");
    const { type, name } = identify(owner);
    return (/:(Machine|Guest|Membership)$/.test(type) && nodes.get(name)) || null;
  };
}

function headlines(changed: { change: Change; inputs: Record<string, unknown> }[]): string[] {
  const all = (when: (change: Change, inputs: Record<string, unknown>) => unknown, words: string): string[] =>
    changed
      .filter(({ change, inputs }) => when(change, inputs))
      .map(({ change }) => words.replace("NODE", change.node ?? ""));
  return [
    ...all(
      ({ type, op }, { job }) => type === "Playbook" && job === "install" && op !== "create" && op !== "delete",
      "the installer runs again",
    ),
    ...all(({ type, op }) => type === "Domain" && op === "update", "NODE restarts"),
    ...all(({ type, op }) => type === "Domain" && op === "delete", "NODE is removed"),
    ...all(({ type, op }) => type === "Domain" && op === "create", "NODE is added"),
  ];
}

export function effectOf({ steps = [], diagnostics = [] }: Preview): Effect {
  const refused = diagnostics.filter(({ message }) => message.includes(REFUSAL));
  const nodeOf = nodeFinder(steps);
  // Components only group their children, and a default provider only names a plugin's version.
  // The preflight only looks.
  const resources = steps.filter(
    (step) =>
      stateOf(step).custom &&
      typeOf(step) !== "Preflight" &&
      !/^pulumi:providers:.*::default/.test(step.urn.split("::").slice(2).join("::")),
  );
  // A step that is refused does not happen.
  const verdicts = resources
    .map((step): ResourceStep & { step: Step } => ({
      ...identify(step.urn),
      inputs: stateOf(step).inputs ?? {},
      op: refused.some(({ urn }) => urn === step.urn) ? "same" : step.op,
      step,
    }))
    .sort((a, b) => a.name.localeCompare(b.name));
  const losses = lossesOf(verdicts);
  const losing = new Set(losses.flatMap((loss) => loss.steps));
  const changed = OPS.flatMap((op) =>
    verdicts
      .filter((verdict) => verdict.op === op)
      .map((verdict) => {
        const { step, name } = verdict;
        const change = { resource: name, type: typeOf(step), op, node: nodeOf(step), losesData: losing.has(verdict) };
        return { change, inputs: stateOf(step).inputs ?? {} };
      }),
  );
  const refusals = refused.map(
    ({ message }) => JSON.parse(message.slice(message.indexOf(REFUSAL) + REFUSAL.length)) as Refusal,
  );
  const rebuildLosses = new Set(refusals.flatMap(({ loss }) => loss ?? []));
  return {
    headlines: [
      ...[...rebuildLosses].map((loss) => `it needs a rebuild, which loses ${loss}`),
      ...messagesOf(losses),
      ...headlines(changed),
    ],
    changes: changed.map(({ change }) => change),
    refusals: [...new Set(refusals.map(({ reason }) => reason))].sort(),
    patches: patches(
      resources.filter(({ op }) => ["same", "update", "replace"].includes(op)),
      nodeOf,
    ),
  };
}
