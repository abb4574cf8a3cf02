/** Reads `pulumi preview --json`. The engine decides what changes, and this file puts that into words. */
import { identify } from "../../common/resources";
import { described, lossesOf, messagesOf, type ResourceStep } from "../../components/losses";
import type { Refusal } from "../../provider/handler";
import { type Patch, patches } from "./patches";
import type { Preview, State, Step } from "./preview";

/** Starts the warning that our plugin gives in place of a failed check. The refusal follows as JSON. */
export const REFUSAL = "Refused: ";

/** Starts the warning that our plugin gives for another provider's function or component. Its token follows. */
export const NOT_RUN = "Not run: ";

/** A clause for each of those that the program has called. */
export function notRunIn({ diagnostics = [] }: Preview): string[] {
  const tokens = diagnostics.flatMap(({ message }) => message.split(NOT_RUN)[1]?.trim() ?? []);
  return [...new Set(tokens)]
    .sort()
    .map((token) => `${token} is not run here, so what follows from it is not compared`);
}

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

/** These only check, wait or start what another step has stopped. */
export const UNLISTED = [
  "Pack",
  "Preflight",
  "Power",
  "Takeover",
  "ControlPlane",
  "ObjectClaim",
  "ManifestSetup",
  "Health",
];

/** Components only group their children, and a default provider only names a plugin's version. */
function canChangeLab(step: Step): boolean {
  const { type, name } = identify(step.urn);
  const isDefaultProvider = type.startsWith("pulumi:providers:") && name.startsWith("default");
  return Boolean(stateOf(step).custom) && !isDefaultProvider && !UNLISTED.includes(typeOf(step));
}

/** A Membership names its node. Another step's node is that of its parent, a Machine or a Guest with the VM's name. */
function nodeOf(step: Step, vms: Step[]): string | null {
  const { inputs, parent = "" } = stateOf(step);
  const owner = identify(parent);
  const vm = vms.find((each) =>
    typeOf(step) === "Membership"
      ? stateOf(each).inputs?.fqdn === inputs?.node
      : /:(Machine|Guest)$/.test(owner.type) && identify(each.urn).name === owner.name,
  );
  return vm ? String(stateOf(vm).inputs?.node) : null;
}

export function effectOf({ steps = [], diagnostics = [] }: Preview): Effect {
  const refused = diagnostics.filter(({ message }) => message.includes(REFUSAL));
  const refusals = refused.map(
    ({ message }) => JSON.parse(message.slice(message.indexOf(REFUSAL) + REFUSAL.length)) as Refusal,
  );
  const vms = steps.filter((step) => typeOf(step) === "Domain");
  const resources = steps.filter(canChangeLab);
  const planned = resources
    .map((step): ResourceStep & { step: Step } => ({
      ...described({ ...identify(step.urn), inputs: stateOf(step).inputs ?? {} }),
      // A step that is refused does not happen.
      op: refused.some(({ urn }) => urn === step.urn) ? "same" : step.op,
      step,
    }))
    .sort((a, b) => a.name.localeCompare(b.name));
  const losses = lossesOf(planned);
  const changes = OPS.flatMap((op) =>
    planned
      .filter((each) => each.op === op)
      .map((each): Change => {
        const losesData = losses.some((loss) => loss.steps.includes(each));
        return { resource: each.name, type: typeOf(each.step), op, node: nodeOf(each.step, vms), losesData };
      }),
  );
  const installs = planned.filter(({ step }) => typeOf(step) === "Playbook" && stateOf(step).inputs?.job === "install");
  const vmHeadlines = (op: Change["op"], verb: string): string[] =>
    changes.filter((each) => each.type === "Domain" && each.op === op).map(({ node }) => `${node} ${verb}`);
  const rebuildLosses = new Set(refusals.flatMap(({ loss }) => loss ?? []));
  return {
    headlines: [
      ...[...rebuildLosses].map((loss) => `it needs a rebuild, which loses ${loss}`),
      ...messagesOf(losses),
      ...installs.filter(({ op }) => op === "update" || op === "replace").map(() => "the installer runs again"),
      ...vmHeadlines("update", "restarts"),
      ...vmHeadlines("delete", "is removed"),
      ...vmHeadlines("create", "is added"),
      ...notRunIn({ diagnostics }),
    ],
    changes,
    refusals: [...new Set(refusals.map(({ reason }) => reason))].sort(),
    patches: patches(
      resources.filter(({ op }) => ["same", "update", "replace"].includes(op)),
      (step) => nodeOf(step, vms),
    ),
  };
}
