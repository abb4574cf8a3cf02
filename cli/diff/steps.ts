/** Reads `pulumi preview --json`. It only words the engine's verdicts, and makes none of its own. */
import { structuredPatch } from "diff";
import type { Artefact, Image } from "../../plan/artefact";
import { identify } from "../../provider/provider";

/** Starts the warning that our plugin gives in place of a failed check. */
export const REFUSAL = "Refused: ";

const OPS = ["delete", "replace", "update", "create"] as const;

interface State {
  custom?: boolean;
  parent?: string;
  inputs?: Record<string, unknown>;
}

interface Step {
  op: string;
  urn: string;
  oldState?: State;
  newState?: State;
}

export interface Preview {
  steps?: Step[];
  diagnostics?: { urn?: string; message: string; severity: string }[];
}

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
  patches: { title: string; patch: string }[];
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

/** The texts that a step carries, by title. Secrets arrive as `[secret]`. */
function textsOf(step: Step, inputs: Record<string, unknown> = {}): Record<string, unknown> {
  const { inventory, job, stdin, script, images, content } = inputs as {
    images?: Image[];
    content?: Artefact;
  } & typeof inputs;
  const purpose = identify(step.urn).name.split("-").at(-1);
  return {
    [step.op === "same" ? "inventory, for later runs" : "inventory"]: job === "install" ? inventory : undefined,
    [purpose === "hosts" ? "hosts file" : `${purpose} script`]: stdin ?? script,
    images: Array.isArray(images) ? images.map(({ name }) => `${name}\n`).join("") : undefined,
    ...(content?.kind === "files" && content.files),
  };
}

/** A hosts script is shown as the lines that it writes, followed by its own. */
function readable(title: string, text: unknown): string {
  if (typeof text !== "string") return "";
  if (title !== "hosts file") return text;
  // Blank lines keep the script out of the context of a change to the entries.
  return text.replace(/^\{\nENTRIES=\('(.*)'\)$/m, (_all, list: string) => `${list.replaceAll("' '", "\n")}\n\n\n\n`);
}

function patches(steps: Step[], nodeOf: (step: Step) => string | null): Effect["patches"] {
  const found = new Map<string, { title: string; patch: string; nodes: string[] }>();
  for (const step of steps.filter(({ oldState, newState }) => oldState && newState)) {
    const [olds, news] = [textsOf(step, step.oldState?.inputs), textsOf(step, step.newState?.inputs)];
    for (const title of new Set([...Object.keys(olds), ...Object.keys(news)])) {
      const { hunks } = structuredPatch("", "", readable(title, olds[title]), readable(title, news[title]));
      const patch = hunks
        .flatMap(({ newStart, lines }) => [`@@ line ${newStart} @@`, ...lines])
        .join("\n")
        .trimEnd();
      const entry = found.get(title + patch) ?? { title, patch, nodes: [] };
      entry.nodes.push(...[nodeOf(step) ?? []].flat());
      if (patch) found.set(title + patch, entry);
    }
  }
  const label = (nodes: string[]): string => (nodes.length > 3 ? `${nodes.length} nodes` : nodes.sort().join(", "));
  return [...found.values()]
    .map(({ title, patch, nodes }) => ({ title: nodes.length ? `${title} on ${label(nodes)}` : title, patch }))
    .sort((a, b) => a.title.localeCompare(b.title));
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
