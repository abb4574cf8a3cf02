/** Reads `pulumi preview --json`. It only words the engine's verdicts, and makes none of its own. */
import { identify } from "../../provider/provider";
import { type Patch, patches } from "./patches";
import type { Preview, State, Step } from "./preview";

/** Starts the warning that our plugin gives in place of a failed check. */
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
    ...all(({ losesData }, { holdsCluster }) => losesData && holdsCluster, "the cluster is lost"),
    ...all(({ losesData }) => losesData, "NODE loses its disk"),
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
  const changed = OPS.flatMap((op) =>
    resources
      .filter((step) => step.op === op && !refused.some(({ urn }) => urn === step.urn))
      .sort((a, b) => identify(a.urn).name.localeCompare(identify(b.urn).name))
      .map((step) => {
        const [type, node] = [typeOf(step), nodeOf(step)];
        const losesData = type === "Volume" && node !== null && (op === "delete" || op === "replace");
        const change = { resource: identify(step.urn).name, type, op, node, losesData };
        return { change, inputs: stateOf(step).inputs ?? {} };
      }),
  );
  const refusals = refused.map(({ message }) => message.slice(message.indexOf(REFUSAL) + REFUSAL.length).trim());
  const losses = refusals.flatMap((reason) => /\blose (.*) with: /.exec(reason)?.[1] ?? []);
  return {
    headlines: [
      ...[...new Set(losses)].map((loss) => `it needs a rebuild, which loses ${loss}`),
      ...headlines(changed),
    ],
    changes: changed.map(({ change }) => change),
    refusals: [...new Set(refusals)].sort(),
    patches: patches(
      resources.filter(({ op }) => ["same", "update", "replace"].includes(op)),
      nodeOf,
    ),
  };
}
