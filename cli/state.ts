/** What the commands need from a stack's state. Resources are read, not stack outputs: a failed `up` leaves none of those. */
import { LAB } from "../common/command";
import type { CoreService } from "../common/core-service";
import { LabError, UsageError } from "../common/errors";
import { isMap } from "../common/is-map";
import { type Named, pathOf } from "../common/kube-object";
import { ADMIN_BINDING, type ApiAccess } from "../common/kubeconfig";
import { type DistributionName, type Role, ROLES } from "../common/node";
import type { Inputs } from "../common/resources";
import { proxyInScripts } from "../components/config/node-proxy";
import type { Plan } from "../components/config/plan";
import type { Resource } from "../components/losses";
import { identify } from "../provider/provider";

export type LabMachine = Inputs["Domain"] & { role: Role };

/** One Lab's cluster, with the machines that have joined it. The first master comes first. */
export interface Cluster {
  api: ApiAccess;
  distribution: DistributionName;
  members: LabMachine[];
  /** The router, the registry and the consoles. Undefined until an `up` has come as far as asking them. */
  services?: CoreService[];
}

/** What one Lab of a stack has. Two Labs may use the same host names. */
export type OneLab = Pick<LabState, "machines" | "clusters" | "login" | "proofs">;

export interface LabState {
  labs: OneLab[];
  /** By role, the masters first. */
  machines: LabMachine[];
  clusters: Cluster[];
  /** There once the admin user has logged in. */
  login?: Inputs["Login"];
  /** The first master's pool, from the lab's first `up` until its `destroy`. */
  pool?: Inputs["Pool"];
  /** Those of every Lab and hypervisor. */
  pools: Inputs["Pool"][];
  /** Its hypervisors, from even before that. */
  uris: string[];
  /** The program's own way into the first Lab's API. */
  api?: ApiAccess;
  /** The disks that have their images. */
  preloaded: string[];
  images(volume: string): string[];
  /** The add-ons that have been proved, and their scripts that only check. */
  proofs: Inputs["Proof"][];
  checks: Inputs["Script"][];
  passwords: string[];
  /** The URLs of the proxies that the lab was built with, which this shell may not have. */
  proxies: string[];
  /** The inputs of all our resources, from which the values to hide in logs are taken. */
  inputs: unknown[];
  /** Steps that a run has begun and not ended. */
  pending: { type: string; urn: string }[];
  /** Kubernetes objects that a run may have made and not recorded, each with the API of its own Lab. */
  unrecorded: { api: ApiAccess; path: string }[];
  /** Set by `recover` where it is certain that no other run is changing the stack. */
  undisturbed?: boolean;
  /** Every custom resource. `lab` is the URN of the Lab that holds it, if one does. */
  recorded: (Resource & { urn: string; lab: string })[];
  /** Our provider's resources. `lab` is the URN of the Lab that holds each, and a machine's disk has its `node`. */
  resources: { urn: string; lab: string; node?: string; holdsCluster?: boolean }[];
  /** Every resource's URN with those of what it needs, each after those. */
  needs: [urn: string, needed: string[]][];
}

interface Stored {
  urn: string;
  type: string;
  inputs?: unknown;
  outputs?: { password?: string; proxy?: { url?: string } };
  custom?: boolean;
  delete?: boolean;
  pendingReplacement?: boolean;
  parent?: string;
  /** Its provider's URN, and then `::` and that one's id. */
  provider?: string;
  dependencies?: string[];
}

/** How Pulumi marks a secret. A user's own map may have a key `plaintext` too. */
const [SIGNATURE_KEY, SECRET] = ["4dabf18193072939515e22adb298388d", "1b47061264138c4ac30d75fd1eb44270"];

function parseWithSecrets(text: string): unknown {
  return JSON.parse(text, (_key, value: unknown) =>
    isMap(value) && value[SIGNATURE_KEY] === SECRET && typeof value.plaintext === "string"
      ? parseWithSecrets(value.plaintext)
      : value,
  );
}

/** A Guest records its nodes' proxy, and a step that downloads has this host's. Version 0.1.0 has them only in scripts. */
function proxiesOf({ inputs = {}, outputs }: Stored): string[] {
  const { proxy, script = "" } = inputs as { proxy?: { url?: string }; script?: string };
  return [outputs?.proxy, proxy, proxyInScripts([script])].flatMap((each) => each?.url ?? []);
}

export function readState(exported: string): LabState {
  const { deployment } = parseWithSecrets(exported) as {
    deployment: { resources?: Stored[]; pending_operations?: { type: string; resource: Stored }[] };
  };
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
    const services = all("CoreServices", lab)[0]?.services;
    return all("ControlPlane", lab).map(({ api }) => ({ api, distribution, members, services }));
  };
  const labs = [...new Set(ours.map(({ urn }) => labOf(urn)))];
  const existing = (deployment.resources ?? []).filter((each) => !each.delete && !each.pendingReplacement);
  const pending = deployment.pending_operations ?? [];
  const unrecordedIn = (lab: string): LabState["unrecorded"] => {
    const [controlPlane] = all("ControlPlane", lab);
    if (!controlPlane) return [];
    const paths = (resources: Stored[]): string[] =>
      resources
        .filter(({ urn, parent = "" }) => /:(Addon|ClusterAdmin)\$kubernetes:/.test(urn) && labOf(parent) === lab)
        .map(({ inputs }) => pathOf(inputs as Named));
    const begun = paths(pending.filter(({ type }) => type === "creating").map(({ resource }) => resource));
    const recorded = paths(existing);
    // A plugin that is killed leaves no pending step, and every cluster gets the binding.
    const candidates = new Set([...begun, `/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/${ADMIN_BINDING}`]);
    return [...candidates].filter((path) => !recorded.includes(path)).map((path) => ({ api: controlPlane.api, path }));
  };
  const machines = machinesOf();
  return {
    labs: labs.map((lab) => ({
      machines: machinesOf(lab),
      clusters: clusterOf(lab),
      login: all("Login", lab)[0],
      proofs: all("Proof", lab),
    })),
    machines,
    clusters: labs.flatMap(clusterOf),
    login: all("Login")[0],
    pool: all("Pool").find(({ uri }) => uri === machines[0]?.uri) ?? all("Pool")[0],
    pools: all("Pool"),
    uris: [...new Set([...all("Claim"), ...all("Pool")].map(({ uri }) => uri))],
    api: all("ControlPlane")[0]?.api,
    preloaded: all("Preload").map(({ volume }) => volume),
    images: (disk) =>
      all("Preload").flatMap(({ volume, images }) => (volume === disk ? images.map(({ name }) => name) : [])),
    inputs: ours.map(({ inputs }) => inputs),
    proofs: all("Proof"),
    checks: all("Script").filter(({ isCheck }) => isCheck),
    passwords: [...ours.map(({ outputs }) => outputs), ...all("Login").map(({ login }) => login)].flatMap(
      (each) => each?.password ?? [],
    ),
    proxies: [...new Set(ours.flatMap(proxiesOf))],
    pending: pending.map(({ type, resource: { urn } }) => ({ type, urn })),
    unrecorded: labs.flatMap(unrecordedIn),
    recorded: existing
      .filter(({ custom }) => custom)
      .map(({ urn, type, inputs, parent = "" }) => ({
        urn,
        type,
        name: identify(urn).name,
        inputs: inputs ?? {},
        lab: labOf(parent),
      })),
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

/** The machine of this name, which may be the one that it has in libvirt, or else the master. */
export function machineIn(state: LabState | undefined, stack: string, name?: string): LabMachine {
  const machines = state?.machines ?? [];
  if (!machines.length) throw new LabError(`The stack ${stack} has no machines. Run: ${LAB} up --stack ${stack}`);
  const found = machines.find(
    (each) => name === undefined || name === each.name || [each.node, each.fqdn].includes(name.toLowerCase()),
  );
  if (found) return found;
  throw new UsageError(
    `The stack ${stack} has no node ${name}. It has ${machines.map(({ node }) => node).join(", ")}.`,
  );
}
