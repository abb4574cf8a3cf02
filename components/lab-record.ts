/** Reads each Lab's record from a stack's resources. Stack outputs would not do, since a failed `up` leaves none. */
import type { LabMachine, LabRecord, RecordedCluster } from "../common/lab-record";
import { ROLES } from "../common/node";
import { type Inputs, ofType, type Resource } from "../common/resources";
import { userLogins, type UserSecrets } from "../common/users";
import { distributionNamed } from "./distributions";

function inputsOf<Type extends keyof Inputs>(type: Type, resources: Resource[]): Inputs[Type][] {
  return ofType(type, resources).map(({ inputs }) => inputs);
}

function machinesOf(resources: Resource[]): LabMachine[] {
  const machines = inputsOf("Domain", resources).map((vm): LabMachine => {
    const disk = inputsOf("Volume", resources).find(({ domain }) => domain === vm.name);
    const preloads = inputsOf("Preload", resources).filter(({ volume }) => volume === vm.volume);
    const images = preloads.flatMap((preload) => preload.images).map(({ name }) => name);
    return { ...vm, role: disk?.role ?? "worker", images: preloads.length ? images : undefined };
  });
  const order = ({ role, node }: LabMachine): string => `${ROLES.indexOf(role)} ${node}`;
  return machines.sort((a, b) => (order(a) < order(b) ? -1 : 1));
}

function clusterOf(resources: Resource[], machines: LabMachine[]): RecordedCluster | undefined {
  const [controlPlane] = inputsOf("ControlPlane", resources);
  const [disk] = inputsOf("Volume", resources);
  if (!controlPlane || !disk) return undefined;
  const joined = inputsOf("Membership", resources).map(({ node }) => node);
  const members = machines.filter(({ role, fqdn }) => role === "master" || joined.includes(fqdn));
  const { upkeep, coreServices } = distributionNamed(disk.distribution).cluster;
  const services = inputsOf("Health", resources)[0]?.services;
  return {
    ...upkeep,
    api: controlPlane.api,
    members,
    approve: upkeep.approve?.(members.map(({ fqdn }) => fqdn)),
    services,
    servicesUnknown: coreServices !== undefined && services === undefined,
  };
}

function usersOf(resources: Resource[], cluster = ""): LabRecord["users"] {
  const [logins] = ofType("Logins", resources);
  const { generated = {} } = (logins?.outputs ?? {}) as { generated?: Record<string, UserSecrets> };
  return logins ? userLogins(cluster, logins.inputs, generated) : {};
}

/** `resources` are those of one Lab, so two Labs cannot be confused, even with the same host names. */
export function labRecord(resources: Resource[]): LabRecord {
  const machines = machinesOf(resources);
  const pools = inputsOf("Pool", resources);
  return {
    machines,
    pool: pools.find(({ uri }) => uri === machines[0]?.uri) ?? pools[0],
    cluster: clusterOf(resources, machines),
    login: inputsOf("Login", resources)[0],
    users: usersOf(resources, pools[0]?.pool),
    proofs: inputsOf("Proof", resources),
    checks: inputsOf("Script", resources).filter(({ isCheck }) => isCheck),
  };
}
