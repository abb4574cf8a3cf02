/** Labs as the hypervisor alone knows them, by their marks. */
import type { HypervisorRef } from "../../common/libvirt";
import { removeConsoleLogs } from "./console-log";
import { dumpDomain, findDomain, removeDomain } from "./domain";
import { rangesIn, setHosts } from "./entries";
import { dumpNetwork, removeNetwork } from "./network";
import { findVolume, ownsPool, ownVolumes, removePool } from "./storage";
import { listNames, volumeNames } from "./virsh";
import { ownerOf } from "./xml";

export interface FoundLab extends HypervisorRef {
  name: string;
  machines: { name: string; running: boolean }[];
  /** The range of the lab's own network, if it has one. */
  cidr?: string;
}

/** The owners in the names of a running pool's volumes. The pool's UUID can confirm an owner, but not reveal one. */
async function ownersIn(uri: string, pool: string): Promise<Set<string>> {
  const volumes = await volumeNames({ uri, pool }).catch(() => []);
  return new Set(volumes.flatMap((volume) => /\.([0-9a-f]{12})\.\w+$/.exec(volume)?.[1] ?? []));
}

/** The space that a lab's own files take in its pool. */
export async function storedGiB(uri: string, pool: string): Promise<number> {
  let total = 0;
  for (const owner of await ownersIn(uri, pool)) {
    const ref = { uri, owner, pool };
    if (!(await ownsPool(ref))) continue;
    for (const name of await ownVolumes(ref)) total += (await findVolume(ref, name))?.usedGiB ?? 0;
  }
  return total;
}

export async function labsOn(uri: string): Promise<FoundLab[]> {
  const labs = new Map<string, FoundLab>();
  const labOf = (owner: string, name: string): FoundLab => {
    const lab = labs.get(owner) ?? { uri, owner, name, machines: [] };
    labs.set(owner, lab);
    return lab;
  };
  const running = await listNames(uri, "list");
  for (const name of await listNames(uri, "net-list", "--all")) {
    const xml = (await dumpNetwork(uri, name)) ?? "";
    const owner = ownerOf(xml, "network");
    if (owner) labOf(owner, name).cidr = rangesIn(xml)[0];
  }
  for (const name of await listNames(uri, "list", "--all")) {
    const owner = ownerOf((await dumpDomain(uri, name)) ?? "", "domain");
    if (owner) labOf(owner, name.replace(/-[^-]*$/, "")).machines.push({ name, running: running.includes(name) });
  }
  for (const pool of await listNames(uri, "pool-list", "--all")) {
    for (const owner of new Set([...labs.keys(), ...(await ownersIn(uri, pool))])) {
      if (await ownsPool({ uri, owner, pool })) labOf(owner, pool).name = pool;
    }
  }
  return [...labs.values()].sort((a, b) => a.name.localeCompare(b.name));
}

export async function hasMachines(site: HypervisorRef): Promise<boolean> {
  for (const domain of await listNames(site.uri, "list", "--all")) if (await findDomain(site, domain)) return true;
  return false;
}

/** Whether a VM of the lab with this name runs. A hypervisor that does not answer is taken to run none. */
export async function anyVmRuns(uris: string[], lab: string): Promise<boolean> {
  const running = await Promise.all(uris.map((uri) => listNames(uri, "list").catch(() => [])));
  return running.flat().some((name) => name.startsWith(`${lab}-`));
}

/** Removes all that has the lab's mark. */
export async function removeLab(site: HypervisorRef, warn: (message: string) => void): Promise<void> {
  const { uri } = site;
  for (const domain of await listNames(uri, "list", "--all")) await removeDomain(site, domain);
  for (const pool of await listNames(uri, "pool-list", "--all")) await removePool({ ...site, pool });
  for (const network of await listNames(uri, "net-list", "--all")) {
    await removeNetwork(site, network);
    await setHosts(site, network, []);
  }
  // A log folder that libvirt cannot open is no reason to fail a destroy.
  await removeConsoleLogs(site, warn).catch(() => undefined);
}
