/** Saves, restores and deletes the snapshots of a whole lab. */
import { labCommand } from "../../common/command";
import { LabError, messageOf, UsageError } from "../../common/errors";
import { randomId } from "../../common/ids";
import type { PoolRef } from "../../common/libvirt";
import type { Reporter } from "../handler";
import { correctClock, flushDisks } from "../health/machines";
import { isOn, nodeNames, type Powered, requireNoneGone } from "../health/power";
import { waitForAll, withProgress } from "../host/wait";
import { revertWarning, SNAPSHOT_PREFIX } from "../libvirt/snapshot";
import { keepOnly, requireRoom, revertAll, saveAll } from "./machines";
import { removeRecord, type Snapshot, writeRecord } from "./records";

/** A lab's machines, its snapshots, and the pool that has their records. */
export interface SnapshotLab {
  machines: Powered[];
  records: Snapshot[];
  pool: PoolRef;
}

/** Without a name, the newest. */
export function pickSnapshot({ records }: Pick<SnapshotLab, "records">, stack: string, name?: string): Snapshot {
  const found = records.findLast((record) => name === undefined || record.name === name);
  if (found) return found;
  const advice = records.length
    ? `It has ${records.map((record) => record.name).join(", ")}.`
    : `Make one with: ${labCommand("snapshot save")}`;
  throw new UsageError(`The stack ${stack} has no snapshot${name ? ` ${name}` : ""}. ${advice}`);
}

async function warnOfBrokenRevert(machines: Powered[], { warn }: Reporter): Promise<void> {
  for (const uri of new Set(machines.map((machine) => machine.uri))) {
    const warning = await revertWarning(uri);
    if (warning) warn(warning);
  }
}

/** `state` is the stack's export, with its secrets encrypted. */
export async function saveSnapshot(lab: SnapshotLab, name: string, state: string, reporter: Reporter): Promise<void> {
  const { machines, records, pool } = lab;
  requireNoneGone(machines);
  await keepOnly(machines, records);
  await requireRoom(machines);
  // A pack of this snapshot has only its disks.
  await flushDisks(machines.filter(({ power }) => power === "running"));
  // The disk of a VM that was defined anew may still hold a snapshot of the plain name.
  const id = `${SNAPSHOT_PREFIX}${name}-${randomId()}`;
  const saved = machines.map((machine) => {
    const { node, volume, extraDisks } = machine;
    return { node, volume, extraDisks, running: isOn(machine) };
  });
  const record = { name, id, created: new Date().toISOString(), machines: saved, state };
  const undo = (): Promise<void> => keepOnly(machines, records).finally(() => removeRecord(pool, name));
  await withProgress(reporter.progress, `Saving ${nodeNames(machines)}`, () =>
    saveAll(machines, id, () => writeRecord(pool, record), undo),
  );
  await waitForAll(machines.filter(isOn).map((machine) => correctClock(machine, reporter)));
  await warnOfBrokenRevert(machines.filter(isOn), reporter);
}

/** Says whether every VM runs afterwards. `importState` gives the stack the state that was saved. */
export async function restoreSnapshot(
  { machines }: SnapshotLab,
  record: Snapshot,
  importState: (state: string) => Promise<unknown>,
  reporter: Reporter,
): Promise<boolean> {
  try {
    // The state follows the machines, so that it stays true to them when libvirt cannot revert them.
    await withProgress(reporter.progress, `Restoring ${nodeNames(machines)}`, () => revertAll(machines, record.id));
    await importState(record.state);
  } catch (error) {
    await warnOfBrokenRevert(machines, reporter).catch(() => undefined);
    const advice = `The lab is restored only in part. Mend that, and restore ${record.name} again.`;
    throw new LabError(`${messageOf(error)}\n${advice}`);
  }
  const runningDisks = record.machines.filter(({ running }) => running).map(({ volume }) => volume);
  const running = machines.filter(({ volume }) => runningDisks.includes(volume));
  await waitForAll(running.map((machine) => correctClock(machine, reporter)));
  return running.length === machines.length;
}

export async function removeSnapshot(lab: SnapshotLab, record: Snapshot, { progress }: Reporter): Promise<void> {
  const others = lab.records.filter((each) => each !== record);
  await removeRecord(lab.pool, record.name);
  await withProgress(progress, `Deleting ${record.name}`, () => keepOnly(lab.machines, others));
}
