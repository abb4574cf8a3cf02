/** What the commands read from a stack's state. */
import type * as rpc from "@pulumi/pulumi/runtime/rpc";
import { labCommand } from "../common/command";
import { LabError, UsageError } from "../common/errors";
import type { LabMachine, LabOrigin, LabRecord } from "../common/lab-record";
import { isMap } from "../common/leaves";
import { identify, ofType, type Resource } from "../common/resources";
import { proxyInScripts } from "../components/config/node-proxy";
import { labRecord } from "../components/lab-record";
import { described } from "../components/losses";

export interface StoredResource extends Resource {
  urn: string;
  /** The URN of the Lab that it is part of, if there is one. */
  labUrn?: string;
}

export interface LabState {
  labs: LabRecord[];
  /** The machines of every Lab. */
  machines: LabMachine[];
  /** The hypervisors of every Lab. */
  uris: string[];
  /** Every resource that is no component. */
  resources: StoredResource[];
  /** Every resource's URN with those of the resources that it needs. It comes after those. */
  needs: [urn: string, needed: string[]][];
  /** Steps that a run has begun and not ended. */
  pending: { type: string; urn: string }[];
  /** These three have the values that logs must not show. `proxies` are those that the lab was built with. */
  passwords: string[];
  proxies: string[];
  inputs: unknown[];
}

/** A resource as `pulumi stack export` gives it. */
interface Exported {
  urn: string;
  type: string;
  inputs?: { proxy?: { url?: string }; script?: string };
  outputs?: { password?: string; proxy?: { url?: string }; origin?: LabOrigin };
  custom?: boolean;
  delete?: boolean;
  parent?: string;
  /** Its provider's URN, and then `::` and that one's id. */
  provider?: string;
  dependencies?: string[];
}

// Loading the SDK would slow every command down, so the compiler holds these two to its constants instead.
const SIGNATURE_KEY: typeof rpc.specialSigKey = "4dabf18193072939515e22adb298388d";
const SECRET: typeof rpc.specialSecretSig = "1b47061264138c4ac30d75fd1eb44270";

/** A user's own map may have a key `plaintext` too, so only Pulumi's signature marks a secret. */
function parseWithSecrets(text: string): unknown {
  return JSON.parse(text, (_key, value: unknown) =>
    isMap(value) && value[SIGNATURE_KEY] === SECRET && typeof value.plaintext === "string"
      ? parseWithSecrets(value.plaintext)
      : value,
  );
}

/** A Guest records its nodes' proxy, and a step that downloads has this host's. Version 0.1.0 has them only in scripts. */
function proxiesOf({ inputs, outputs }: Exported): string[] {
  return [outputs?.proxy, inputs?.proxy, proxyInScripts([inputs?.script ?? ""])].flatMap((each) => each?.url ?? []);
}

export function readState(text: string): LabState {
  const { deployment } = parseWithSecrets(text) as {
    deployment: { resources?: Exported[]; pending_operations?: { type: string; resource: Exported }[] };
  };
  const { resources: exported = [], pending_operations: pending = [] } = deployment;
  const current = exported.filter((each) => !each.delete);
  const ours = current.filter(({ type }) => type.startsWith("okd-lab:"));
  /** The outermost of our components around a resource. */
  const labAround = (parent?: string): string | undefined => {
    const component = ours.find(({ urn }) => urn === parent);
    return component && (labAround(component.parent) ?? component.urn);
  };
  const resources = current
    .filter(({ custom }) => custom)
    .map(({ urn, type, inputs = {}, outputs, parent }) =>
      described({ urn, type, name: identify(urn).name, inputs, outputs, labUrn: labAround(parent) }),
    );
  const labUrns = new Set(resources.flatMap(({ labUrn }) => labUrn ?? []));
  const labs = [...labUrns].map((urn) => ({
    ...labRecord(resources.filter(({ labUrn }) => labUrn === urn)),
    origin: ours.find((each) => each.urn === urn)?.outputs?.origin,
  }));
  const onHypervisors = [...ofType("Claim", resources), ...ofType("Pool", resources)];
  const logins = labs.flatMap(({ login, users }) => [login?.login, ...Object.values(users)]);
  const passwords = [...ours.map(({ outputs }) => outputs), ...logins];
  return {
    labs,
    machines: labs.flatMap(({ machines }) => machines),
    uris: [...new Set(onHypervisors.map(({ inputs }) => inputs.uri))],
    resources,
    needs: exported.map(({ urn, parent = "", provider = "", dependencies = [] }) => [
      urn,
      [parent, provider.replace(/::[^:]*$/, ""), ...dependencies],
    ]),
    pending: pending.map(({ type, resource }) => ({ type, urn: resource.urn })),
    passwords: passwords.flatMap((each) => each?.password ?? []),
    proxies: [...new Set(ours.flatMap(proxiesOf))],
    inputs: ours.map(({ inputs }) => inputs),
  };
}

/** The URNs of all that stays when these resources go, with whatever needs them. */
export function survivors({ needs }: LabState, going: string[]): string[] {
  const gone = new Set(going);
  for (const [urn, needed] of needs) if (needed.some((each) => gone.has(each))) gone.add(urn);
  return needs.map(([urn]) => urn).filter((urn) => !gone.has(urn));
}

/** The machine of this name, which may be the one that it has in libvirt. Without a name, the first master. */
export function machineIn(state: LabState | undefined, stack: string, name?: string): LabMachine {
  const machines = state?.machines ?? [];
  if (!machines.length) throw new LabError(`The stack ${stack} has no machines. Run: ${labCommand("up")}`);
  const found = machines.find(
    (each) => name === undefined || name === each.name || [each.node, each.fqdn].includes(name.toLowerCase()),
  );
  if (found) return found;
  throw new UsageError(
    `The stack ${stack} has no node ${name}. It has ${machines.map(({ node }) => node).join(", ")}.`,
  );
}
