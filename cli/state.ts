/** What the commands need from a stack's state. Resources are read, not stack outputs: a failed `up` leaves none of those. */
import { LAB } from "../plan/command";
import { LabError, UsageError } from "../plan/errors";
import { isMap } from "../plan/parse";
import type { Inputs } from "../provider/types";

export interface LabState {
  /** The master first. */
  machines: Inputs["Domain"][];
  /** There once the admin user has logged in. */
  login?: Inputs["Login"];
  /** The lab's pool, from its first `up` until its `destroy`. */
  pool?: Inputs["Pool"];
  /** The URNs of the Lab components, and of each machine's disk by its node's name. */
  labs: string[];
  disks: { node: string; urn: string; holdsCluster: boolean }[];
}

interface Exported {
  deployment: { resources?: { urn: string; type: string; delete?: boolean; inputs: unknown }[] };
}

export function readState(exported: string): LabState {
  const { deployment } = JSON.parse(exported, (_key, value: unknown) =>
    isMap(value) && typeof value.plaintext === "string" ? JSON.parse(value.plaintext) : value,
  ) as Exported;
  const ofType = (type: string): { urn: string; inputs: unknown }[] =>
    (deployment.resources ?? []).filter((resource) => resource.type === `okd-lab:index:${type}` && !resource.delete);
  const all = <Type extends keyof Inputs>(type: Type): (Inputs[Type] & { urn: string })[] =>
    ofType(type).map(({ urn, inputs }) => ({ ...(inputs as Inputs[Type]), urn }));
  const master = all("Volume").find(({ holdsCluster }) => holdsCluster)?.fqdn;
  const order = ({ fqdn }: Inputs["Domain"]): string => (fqdn === master ? "" : fqdn);
  return {
    machines: all("Domain").sort((a, b) => (order(a) < order(b) ? -1 : 1)),
    login: all("Login")[0],
    pool: all("Pool")[0],
    labs: ofType("Lab").map(({ urn }) => urn),
    disks: all("Volume").flatMap(({ source, stem, urn, holdsCluster = false }) =>
      source ? [] : { node: stem, urn, holdsCluster },
    ),
  };
}

/** The machine of this name, or else the master. */
export function machineIn(state: LabState | undefined, stack: string, name?: string): Inputs["Domain"] {
  const machines = state?.machines ?? [];
  if (!machines.length) throw new LabError(`The stack ${stack} has no machines. Run: ${LAB} up --stack ${stack}`);
  const found = machines.find(({ node, fqdn }) => name === undefined || [node, fqdn].includes(name.toLowerCase()));
  if (found) return found;
  throw new UsageError(
    `The stack ${stack} has no node ${name}. It has ${machines.map(({ node }) => node).join(", ")}.`,
  );
}
