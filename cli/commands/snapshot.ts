import { LAB } from "../../common/command";
import { LabError, messageOf, UsageError } from "../../common/errors";
import { randomId } from "../../common/ids";
import type { PoolRef } from "../../common/libvirt";
import { awaitHealthy, awaitServices, setClocks } from "../../provider/health/cluster";
import { listed, requireAll } from "../../provider/health/power";
import { withProgress } from "../../provider/host/wait";
import { revertWarning, SNAPSHOT_PREFIX } from "../../provider/libvirt/snapshot";
import { keepOnly, requireRoom, revertAll, saveAll, whyNotRestorable } from "../../provider/snapshots/machines";
import { readRecords, removeRecord, type Snapshot, writeRecord } from "../../provider/snapshots/records";
import { type Built, changingLab, openLab } from "../built";
import { confirm } from "../confirm";
import { type Invocation, say, warn } from "../invocation";
import { saveKubeconfig } from "../kubeconfig-file";
import { clearDeadLocks } from "../setup/file-backend";
import { machineIn } from "../state";
import { table } from "../table";

type Action = (
  lab: Built & { pool: PoolRef; records: Snapshot[] },
  invocation: Invocation,
  name?: string,
) => Promise<void>;

/** Without a name, the newest. */
function pick(records: Snapshot[], stack: string, name?: string): Snapshot {
  const found = records.findLast((record) => name === undefined || record.name === name);
  if (found) return found;
  const advice = records.length
    ? `It has ${records.map((record) => record.name).join(", ")}.`
    : `Make one with: ${LAB} snapshot save --stack ${stack}`;
  throw new UsageError(`The stack ${stack} has no snapshot${name ? ` ${name}` : ""}. ${advice}`);
}

async function warnOfBrokenRevert(machines: { uri: string }[]): Promise<void> {
  for (const uri of new Set(machines.map((machine) => machine.uri))) {
    const warning = await revertWarning(uri);
    if (warning) warn(warning);
  }
}

const save: Action = async ({ pulumi, machines, pool, records }, { stack }, given) => {
  const created = new Date().toISOString();
  const name = given ?? created.slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  if (records.some((record) => record.name === name)) {
    throw new UsageError(`The stack ${stack} has a snapshot ${name} already. Choose another name, or delete it first.`);
  }
  requireAll(machines, stack);
  await keepOnly(machines, records);
  const [state] = await Promise.all([pulumi.capture(["stack", "export"]), requireRoom(machines)]);
  // The disk of a VM that was defined anew may still hold a snapshot of the plain name.
  const id = `${SNAPSHOT_PREFIX}${name}-${randomId()}`;
  const saved = machines.map(({ node, volume, power }) => ({ node, volume, running: power !== "off" }));
  const finish = (): Promise<void> => writeRecord(pool, { name, id, created, machines: saved, state });
  const undo = (): Promise<void> => keepOnly(machines, records).finally(() => removeRecord(pool, name));
  await withProgress(
    say,
    () => `Saving ${listed(machines)}`,
    () => saveAll(machines, id, finish, undo),
  );
  await setClocks(machines.filter(({ power }) => power !== "off"));
  await warnOfBrokenRevert(machines.filter(({ power }) => power !== "off"));
  console.log(`Saved ${name}. To go back to it: ${LAB} snapshot restore ${name} --stack ${stack}`);
};

const restore: Action = async ({ pulumi, machines, records }, invocation, given) => {
  const { stack } = invocation;
  const record = pick(records, stack, given);
  const { name, id, created } = record;
  const since = await whyNotRestorable(record, machines);
  if (since.length)
    throw new LabError(`${name} cannot be restored: since it was saved, ${since.join(", and ")}. Nothing was changed.`);
  await confirm(invocation, `All that has happened in the lab since ${name} (${created.slice(0, 16)} UTC) is lost.`);

  // A plain `pulumi` may have started while the question waited.
  await clearDeadLocks(await pulumi.backend(), stack);

  try {
    // The state follows the machines, so that it stays true to them when libvirt cannot revert them.
    await withProgress(
      say,
      () => `Restoring ${listed(machines)}`,
      () => revertAll(machines, id),
    );
    await pulumi.capture(["stack", "import"], {}, record.state);
  } catch (error) {
    await warnOfBrokenRevert(machines).catch(() => undefined);
    throw new LabError(`${messageOf(error)}\nThe lab is restored only in part. Mend that, and restore ${name} again.`);
  }
  const state = await pulumi.state();
  await saveKubeconfig(stack, state);
  const running = machines.filter(({ volume }) =>
    record.machines.some((each) => each.volume === volume && each.running),
  );
  const vitals = await setClocks(running);
  if (running.length < machines.length)
    return console.log(`Restored ${name}, in which nodes were off. Run: ${LAB} start --stack ${stack}`);
  // No machine has booted, so no container is too old.
  for (const cluster of state?.login ? state.clusters : []) {
    await awaitHealthy(cluster, Infinity, 5, vitals)
      .then(() => awaitServices(cluster, stack))
      .catch((error: unknown) => {
        throw new LabError(`Restored ${name}. ${messageOf(error)}`);
      });
  }
  console.log(`Restored ${name}.${state?.login ? " The cluster is healthy." : ""}`);
};

const remove: Action = async ({ machines, pool, records }, invocation, name) => {
  const record = pick(records, invocation.stack, name);
  await confirm(invocation, `The snapshot ${record.name} is lost.`);
  await removeRecord(pool, record.name);
  await withProgress(
    say,
    () => `Deleting ${record.name}`,
    () =>
      keepOnly(
        machines,
        records.filter((each) => each !== record),
      ),
  );
  console.log(`Deleted ${record.name}.`);
};

const list: Action = async ({ machines, records }, { json, stack }) => {
  const snapshots = [];
  for (const record of records) {
    const { name, created } = record;
    snapshots.push({
      name,
      created,
      running: record.machines.some(({ running }) => running),
      obstacles: await whyNotRestorable(record, machines),
    });
  }
  if (json) return console.log(JSON.stringify({ snapshots }, null, 2));
  if (!snapshots.length) return console.log(`There is none. Make one with: ${LAB} snapshot save --stack ${stack}`);
  const rows = snapshots.map(({ name, created, running, obstacles: since }) => [
    name,
    created.slice(0, 19).replace("T", " "),
    running ? "running" : "off",
    since.length ? `no: ${since.join(", ")}` : "yes",
  ]);
  console.log(table([["NAME", "SAVED (UTC)", "LAB", "RESTORABLE"], ...rows]));
};

const ACTIONS = { save, restore, delete: remove, list };

export default async function snapshot(invocation: Invocation): Promise<void> {
  const [verb, name] = invocation.args as [keyof typeof ACTIONS, string?];
  if (name !== undefined && !/^[A-Za-z0-9][\w.-]{0,49}$/.test(name)) {
    throw new UsageError(
      `${JSON.stringify(name)} cannot name a snapshot. Use up to 50 letters, digits and . _ -, with no sign first.`,
    );
  }
  if (verb === "delete" && !name)
    throw new UsageError(`Name the snapshot to delete. See: ${LAB} snapshot list --stack ${invocation.stack}`);
  if (verb === "list" && name)
    throw new UsageError("snapshot list takes no name. For another stack, use --stack NAME.");
  if (verb !== "list" && invocation.json) throw new UsageError("--json is for snapshot list only.");
  const act = async (lab: Built): Promise<void> => {
    const pool = machineIn(lab.state, invocation.stack);
    await ACTIONS[verb]({ ...lab, pool, records: await readRecords(pool) }, invocation, name);
  };
  await (verb === "list" ? act(await openLab(invocation)) : changingLab(invocation, act));
}
