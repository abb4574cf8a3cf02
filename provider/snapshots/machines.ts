/** The snapshots of all a lab's machines together. Each function leaves no machine paused. */
import { LabError } from "../../common/errors";
import { extraDiskDevice } from "../../common/extra-disks";
import { formatMiB } from "../../common/size";
import { openPoolAndNetwork } from "../health/machines";
import type { Powered } from "../health/power";
import { waitForAll } from "../host/wait";
import { resumeDomain } from "../libvirt/domain";
import { createSnapshot, deleteSnapshot, revertSnapshot, snapshotsOf } from "../libvirt/snapshot";
import { freeBytes } from "../libvirt/storage";
import { virsh } from "../libvirt/virsh";
import type { Snapshot } from "./records";

/** Ctrl-C ends the `virsh` that is running, and this process must stay to clear up. */
async function uninterrupted(work: () => Promise<unknown>): Promise<void> {
  const [signals, stay] = [["SIGINT", "SIGTERM", "SIGHUP"], (): void => undefined];
  for (const signal of signals) process.on(signal, stay);
  await work().finally(() => signals.forEach((signal) => process.off(signal, stay)));
}

function pauseAll(machines: Powered[]): Promise<unknown> {
  const running = machines.filter(({ power }) => power === "running");
  return waitForAll(running.map(({ uri, name }) => virsh(uri, "suspend", "--domain", name)));
}

function resumeAll(machines: Powered[]): Promise<unknown> {
  return waitForAll(machines.map(({ uri, name }) => resumeDomain(uri, name)));
}

/** A full disk would pause every guest on it. */
export async function requireRoom(machines: Powered[]): Promise<void> {
  for (const first of new Map(machines.map((machine) => [machine.uri, machine])).values()) {
    const active = machines.filter(({ uri, power }) => uri === first.uri && power !== "off");
    const neededMiB = active.reduce((sum, { memoryMiB }) => sum + memoryMiB, 0);
    const freeMiB = Math.floor((await freeBytes(first)) / 2 ** 20);
    if (freeMiB >= neededMiB) continue;
    throw new LabError(
      `The nodes' memory takes up to ${formatMiB(neededMiB)}, and the pool ${first.pool} on ${first.uri} has ${formatMiB(freeMiB)} free, ` +
        "so nothing was saved. Free some disk, delete a snapshot, or stop the lab first.",
    );
  }
}

/** Deletes those of our snapshots that no record has: a deleted one, and what a failed or killed save has left. */
export async function keepOnly(machines: Powered[], records: Snapshot[]): Promise<void> {
  const sweep = async (machine: Powered): Promise<void> => {
    for (const id of await snapshotsOf(machine))
      if (!records.some((record) => record.id === id)) await deleteSnapshot(machine, id);
  };
  await waitForAll(machines.filter(({ power }) => power !== "gone").map(sweep));
}

/** All stand still before the first is saved. `finish` runs when they go again, and `undo` after any failure. */
export function saveAll(
  machines: Powered[],
  id: string,
  finish: () => Promise<void>,
  undo: () => Promise<void>,
): Promise<void> {
  const save = async (): Promise<void> => {
    await pauseAll(machines);
    await waitForAll(
      machines.map((machine) =>
        createSnapshot(machine, id).catch((error: Error) => {
          throw new LabError(`Could not save ${machine.node}, so the snapshot was not made: ${error.message}`);
        }),
      ),
    );
  };
  return uninterrupted(() =>
    save()
      .finally(() => resumeAll(machines))
      .then(finish)
      .catch(async (error: unknown) => {
        // What this cannot reach goes at the next save or delete.
        await undo().catch(() => undefined);
        throw error;
      }),
  );
}

function extraDiskChanges(node: string, then: string[] = [], now: string[] = []): string[] {
  const longer = then.length > now.length ? then : now;
  return longer.flatMap((_volume, index) => {
    if (then[index] === now[index]) return [];
    const disk = `the disk ${extraDiskDevice(index)} of ${node}`;
    if (!then[index]) return `${disk} was added`;
    return `${disk} was ${now[index] ? "replaced" : "removed"}`;
  });
}

/** Why these machines cannot go back to it. */
export async function whyNotRestorable({ id, machines: saved }: Snapshot, machines: Powered[]): Promise<string[]> {
  const since = async (machine: Powered): Promise<string[]> => {
    const { node, volume, power } = machine;
    if (!saved.some((each) => each.node === node)) return [`${node} was added`];
    if (power === "gone") return [`the VM of ${node} was deleted`];
    const then = saved.find((each) => each.volume === volume);
    if (!then) return [`${node} was rebuilt`];
    const changes = extraDiskChanges(node, then.extraDisks, machine.extraDisks);
    if (changes.length) return changes;
    return (await snapshotsOf(machine)).includes(id) ? [] : [`${node} has lost its part of it`];
  };
  const removed = saved.filter(({ node }) => !machines.some((machine) => machine.node === node));
  return [...(await Promise.all(machines.map(since))).flat(), ...removed.map(({ node }) => `${node} was removed`)];
}

/** All stand still until the last is back, so that none hears from another's future. */
export async function revertAll(machines: Powered[], id: string): Promise<void> {
  for (const machine of machines) await openPoolAndNetwork(machine);
  const revert = async (): Promise<void> => {
    await pauseAll(machines);
    await waitForAll(machines.map((machine) => revertSnapshot(machine, id)));
  };
  await uninterrupted(() => revert().finally(() => resumeAll(machines)));
}
