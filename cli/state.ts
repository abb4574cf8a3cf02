/** What the commands need from a stack's state. Resources are read, not stack outputs: a failed `up` leaves none of those. */
import type { Named } from "../host/kube";
import { LAB } from "../plan/command";
import { LabError, UsageError } from "../plan/errors";
import { isMap } from "../plan/is-map";
import type { ApiAccess } from "../plan/kubeconfig";
import type { Plan } from "../plan/plan";
import { type DistributionName, type Role, ROLES } from "../plan/schema";
import type { Inputs } from "../provider/types";

export type LabMachine = Inputs["Domain"] & { role: Role };

/** One Lab's cluster, with the machines that have joined it. The first master comes first. */
export interface Cluster {
  api: ApiAccess;
  distribution: DistributionName;
  members: LabMachine[];
}

export interface LabState {
  /** By role, the masters first. */
  machines: LabMachine[];
  clusters: Cluster[];
  /** There once the admin user has logged in. */
  login?: Inputs["Login"];
  /** The first master's pool, from the lab's first `up` until its `destroy`. */
  pool?: Inputs["Pool"];
  /** Its hypervisors, from even before that. */
  uris: string[];
  /** The program's own way into the API, and whether the admin's binding is recorded. */
  api?: ApiAccess;
  bound: boolean;
  /** The disks that have their images. */
  preloaded: string[];
  images(volume: string): string[];
  /** The add-ons that have been proved, and their scripts that only check. */
  proofs: Inputs["Proof"][];
  checks: Inputs["Script"][];
  passwords: string[];
  /** Steps that a run has begun and not ended. */
  pending: { type: string; urn: string; object?: Named }[];
  /** Our provider's resources. `lab` is the URN of the Lab that holds each, and a machine's disk has its `node`. */
  resources: { urn: string; lab: string; node?: string; holdsCluster?: boolean }[];
  /** Every resource's URN with those of what it needs, each after those. */
  needs: [urn: string, needed: string[]][];
}

interface Stored {
  urn: string;
  type: string;
  inputs?: unknown;
  outputs?: { password?: string };
  custom?: boolean;
  delete?: boolean;
  parent?: string;
  /** Its provider's URN, and then `::` and that one's id. */
  provider?: string;
  dependencies?: string[];
}

export function readState(exported: string): LabState {
  const { deployment } = JSON.parse(exported, (_key, value: unknown) =>
    isMap(value) && typeof value.plaintext === "string" ? JSON.parse(value.plaintext) : value,
  ) as { deployment: { resources?: Stored[]; pending_operations?: { type: string; resource: Stored }[] } };
  const ours = (deployment.resources ?? []).filter((each) => each.type.startsWith("okd-lab:") && !each.delete);
  const parents = new Map(ours.map(({ urn, parent = "" }) => [urn, parent]));
  const labOf = (urn: string): string => (parents.has(parents.get(urn) ?? "") ? labOf(parents.get(urn) ?? "") : urn);
  const all = <Type extends keyof Inputs>(type: Type, lab?: string): Inputs[Type][] =>
    ours
      .filter((each) => each.type === `okd-lab:index:${type}` && (!lab || labOf(each.urn) === lab))
      .map(({ inputs }) => inputs as Inputs[Type]);
  const disks = new Map(all("Volume").map((disk) => [disk.domain, disk]));
  const order = ({ role, node }: LabMachine): string => `${ROLES.indexOf(role)} ${node}`;
  const machinesOf = (lab?: string): LabMachine[] =>
    all("Domain", lab)
      .map((domain) => ({ ...domain, role: (disks.get(domain.name)?.role ?? "worker") as Role }))
      .sort((a, b) => (order(a) < order(b) ? -1 : 1));
  const clusterOf = (lab: string): Cluster[] => {
    const joined = all("Membership", lab).map(({ node }) => node);
    const members = machinesOf(lab).filter(({ role, fqdn }) => role === "master" || joined.includes(fqdn));
    const distribution = all("Volume", lab).find((disk) => disk.distribution)?.distribution as DistributionName;
    return all("ControlPlane", lab).map(({ api }) => ({ api, distribution, members }));
  };
  const machines = machinesOf();
  return {
    machines,
    clusters: [...new Set(ours.map(({ urn }) => labOf(urn)))].flatMap(clusterOf),
    login: all("Login")[0],
    pool: all("Pool").find(({ uri }) => uri === machines[0]?.uri) ?? all("Pool")[0],
    uris: [...new Set([...all("Claim"), ...all("Pool")].map(({ uri }) => uri))],
    api: all("ControlPlane")[0]?.api,
    bound: deployment.resources?.some(({ urn }) => /:ClusterAdmin\$.*:ClusterRoleBinding::/.test(urn)) ?? false,
    preloaded: all("Preload").map(({ volume }) => volume),
    images: (disk) =>
      all("Preload").flatMap(({ volume, images }) => (volume === disk ? images.map(({ name }) => name) : [])),
    proofs: all("Proof"),
    checks: all("Script").filter(({ isCheck }) => isCheck),
    passwords: [...ours.map(({ outputs }) => outputs), ...all("Login").map(({ login }) => login)].flatMap(
      (each) => each?.password ?? [],
    ),
    pending: (deployment.pending_operations ?? []).map(({ type, resource: { urn, inputs } }) => {
      const { apiVersion, kind, metadata } = (inputs ?? {}) as Named;
      return { type, urn, ...(urn.includes(":Addon$kubernetes:") && { object: { apiVersion, kind, metadata } }) };
    }),
    needs: (deployment.resources ?? []).map(({ urn, parent = "", provider = "", dependencies = [] }) => [
      urn,
      [parent, provider.replace(/::[^:]*$/, ""), ...dependencies],
    ]),
    resources: ours
      .filter(({ custom }) => custom)
      .map(({ urn, inputs = {} }) => {
        const { stem, backing, holdsCluster } = inputs as Partial<Inputs["Volume"]>;
        return { urn, lab: labOf(urn), node: backing && stem, holdsCluster };
      }),
  };
}

/** The add-ons that are on, and that no `up` has finished. */
export function unproved({ addons }: Plan, { proofs }: LabState): string[] {
  return Object.entries(addons).flatMap(([name, on]) =>
    on && !proofs.some(({ addon }) => addon === name) ? name : [],
  );
}

/** The URNs of all that stays when these resources go, with whatever needs them. */
export function survivors({ needs }: LabState, going: string[]): string[] {
  const gone = new Set(going);
  for (const [urn, needed] of needs) if (needed.some((each) => gone.has(each))) gone.add(urn);
  return needs.map(([urn]) => urn).filter((urn) => !gone.has(urn));
}

/** The machine of this name, or else the master. */
export function machineIn(state: LabState | undefined, stack: string, name?: string): LabMachine {
  const machines = state?.machines ?? [];
  if (!machines.length) throw new LabError(`The stack ${stack} has no machines. Run: ${LAB} up --stack ${stack}`);
  const found = machines.find(({ node, fqdn }) => name === undefined || [node, fqdn].includes(name.toLowerCase()));
  if (found) return found;
  throw new UsageError(
    `The stack ${stack} has no node ${name}. It has ${machines.map(({ node }) => node).join(", ")}.`,
  );
}
