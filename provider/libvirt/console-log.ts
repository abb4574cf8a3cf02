/**
 * What a guest has written to its serial console. libvirt keeps that in a file of root's on the hypervisor, so the
 * file is reached as a volume of a transient pool over libvirt's log folder.
 */
import { basename } from "node:path";
import { LabError } from "../../common/errors";
import type { HypervisorRef, PoolRef } from "../../common/libvirt";
import { homePath } from "../../common/paths";
import { quote } from "../../common/shell";
import { withLock } from "../host/lock";
import { LOG_FOLDER } from "./domain-xml";
import { ownVolumes, readVolume } from "./storage";
import { define, listNames, virsh } from "./virsh";
import { texts, toXml } from "./xml";

/** All labs use this name, since libvirt allows one pool on a folder. So any lab removes a pool that a killed run left. */
const POOL = "okd-lab-console-logs";

function withLogPool<T>({ uri, owner }: HypervisorRef, use: (pool: PoolRef) => Promise<T>): Promise<T> {
  return withLock(homePath("locks/console-logs"), async () => {
    const stop = (): Promise<string> => virsh(uri, "pool-destroy", "--pool", POOL);
    if ((await listNames(uri, "pool-list", "--transient")).includes(POOL)) await stop();
    await define(uri, "pool-create", toXml({ pool: { $type: "dir", name: POOL, target: { path: LOG_FOLDER } } }));
    return use({ uri, owner, pool: POOL }).finally(stop);
  });
}

/** What the VM has written since its last start. */
export async function consoleLog(site: HypervisorRef, name: string): Promise<string> {
  const xml = await virsh(site.uri, "dumpxml", "--domain", name);
  const [path] = texts(xml, "domain/devices/serial/log/$file");
  if (!path) throw new LabError(`${name} keeps no log of its console.`);
  return String(await withLogPool(site, (pool) => readVolume(pool, basename(path))));
}

/** A security policy may let libvirt read a log and not delete it, as Debian's for SELinux does. */
export function removeConsoleLogs(site: HypervisorRef, warn: (message: string) => void): Promise<void> {
  return withLogPool(site, async (pool) => {
    for (const name of await ownVolumes(pool)) {
      await virsh(pool.uri, "vol-delete", "--pool", POOL, "--vol", name).catch(() => {
        const remove = `sudo rm ${quote(`${LOG_FOLDER}/${name}`)}`;
        warn(`libvirt at ${site.uri} could not delete a console log. Delete it on that machine with: ${remove}`);
      });
    }
  });
}
