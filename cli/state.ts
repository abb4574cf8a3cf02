/** What the commands need from a stack's state. Resources are read, not outputs: a failed `up` leaves none of those. */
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
}

interface Exported {
  deployment: { resources?: { type: string; delete?: boolean; outputs: unknown }[] };
}

export function readState(exported: string): LabState {
  const { deployment } = JSON.parse(exported, (_key, value: unknown) =>
    isMap(value) && typeof value.plaintext === "string" ? JSON.parse(value.plaintext) : value,
  ) as Exported;
  const all = <Type extends keyof Inputs>(type: Type): Inputs[Type][] =>
    (deployment.resources ?? [])
      .filter((resource) => resource.type === `okd-lab:index:${type}` && !resource.delete)
      .map(({ outputs }) => outputs as Inputs[Type]);
  const master = all("Volume").find(({ holdsCluster }) => holdsCluster)?.fqdn;
  const order = ({ fqdn }: Inputs["Domain"]): string => (fqdn === master ? "" : fqdn);
  return {
    machines: all("Domain").sort((a, b) => (order(a) < order(b) ? -1 : 1)),
    login: all("Login")[0],
    pool: all("Pool")[0],
  };
}

/** The machine of this name, or else the master. */
export function machineIn(state: LabState | undefined, stack: string, name?: string): Inputs["Domain"] {
  const machines = state?.machines ?? [];
  if (!machines.length) throw new LabError(`The stack ${stack} has no machines. Run: scripts/lab up --stack ${stack}`);
  const found = machines.find(({ node, fqdn }) => name === undefined || [node, fqdn].includes(name.toLowerCase()));
  if (found) return found;
  throw new UsageError(
    `The stack ${stack} has no node ${name}. It has ${machines.map(({ node }) => node).join(", ")}.`,
  );
}
