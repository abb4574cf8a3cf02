import { labCommand } from "../../common/command";
import { LabError, messageOf, UsageError } from "../../common/errors";
import { awaitUsable } from "../../provider/health/cluster";
import {
  pickSnapshot,
  removeSnapshot,
  restoreSnapshot,
  saveSnapshot,
  type SnapshotLab,
} from "../../provider/snapshots";
import { whyNotRestorable } from "../../provider/snapshots/machines";
import { readRecords } from "../../provider/snapshots/records";
import { type Built, changingLab, openLab, terminal } from "../built";
import { confirm } from "../confirm";
import type { Invocation } from "../invocation";
import { saveKubeconfig } from "../kubeconfig-file";
import { clearDeadLocks } from "../setup/file-backend";
import { machineIn } from "../state";
import { table } from "../table";

type Action = (lab: Built & SnapshotLab, invocation: Invocation, name?: string) => Promise<void>;

const save: Action = async (lab, { stack }, given) => {
  const name = given ?? new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  if (lab.records.some((record) => record.name === name)) {
    throw new UsageError(`The stack ${stack} has a snapshot ${name} already. Choose another name, or delete it first.`);
  }
  await saveSnapshot(lab, name, await lab.pulumi.capture(["stack", "export"]), terminal);
  console.log(`Saved ${name}. To go back to it: ${labCommand(`snapshot restore ${name}`)}`);
};

const restore: Action = async (lab, invocation, given) => {
  const { pulumi, machines } = lab;
  const record = pickSnapshot(lab, invocation.stack, given);
  const { name, created } = record;
  const changes = (await whyNotRestorable(record, machines)).join(", and ");
  if (changes) throw new LabError(`${name} cannot be restored: since it was saved, ${changes}. Nothing was changed.`);
  await confirm(invocation, `All that has happened in the lab since ${name} (${created.slice(0, 16)} UTC) is lost.`);
  // A plain `pulumi` may have started while the question waited.
  await clearDeadLocks(await pulumi.backend(), invocation.stack);

  const allRun = await restoreSnapshot(
    lab,
    record,
    (saved) => pulumi.capture(["stack", "import"], {}, saved),
    terminal,
  );
  const state = await pulumi.state();
  await saveKubeconfig(invocation.stack, state);
  if (!allRun) return console.log(`Restored ${name}, in which nodes were off. Run: ${labCommand("start")}`);
  if (!state?.labs.some(({ login }) => login)) return console.log(`Restored ${name}.`);
  // No machine has booted, so no container is too old.
  await awaitUsable(state.labs, Infinity, terminal).catch((error: unknown) => {
    throw new LabError(`Restored ${name}. ${messageOf(error)}`);
  });
  console.log(`Restored ${name}. The cluster is healthy.`);
};

const remove: Action = async (lab, invocation, name) => {
  const record = pickSnapshot(lab, invocation.stack, name);
  await confirm(invocation, `The snapshot ${record.name} is lost.`);
  await removeSnapshot(lab, record, terminal);
  console.log(`Deleted ${record.name}.`);
};

const list: Action = async ({ machines, records }, { json }) => {
  const snapshots = [];
  for (const record of records) {
    const { name, created } = record;
    const running = record.machines.some((machine) => machine.running);
    snapshots.push({ name, created, running, obstacles: await whyNotRestorable(record, machines) });
  }
  if (json) return console.log(JSON.stringify({ snapshots }, null, 2));
  if (!snapshots.length) return console.log(`There is none. Make one with: ${labCommand("snapshot save")}`);
  const rows = snapshots.map(({ name, created, running, obstacles }) => [
    name,
    created.slice(0, 19).replace("T", " "),
    running ? "running" : "off",
    obstacles.length ? `no: ${obstacles.join(", ")}` : "yes",
  ]);
  console.log(table([["NAME", "SAVED (UTC)", "LAB", "RESTORABLE"], ...rows]));
};

const ACTIONS = { save, restore, delete: remove, list };

export default async function snapshot(invocation: Invocation): Promise<void> {
  const [action, name] = invocation.args as [keyof typeof ACTIONS, string?];
  if (name !== undefined && !/^[A-Za-z0-9][\w.-]{0,49}$/.test(name)) {
    throw new UsageError(
      `${JSON.stringify(name)} cannot name a snapshot. Use up to 50 letters, digits and . _ -, with no sign first.`,
    );
  }
  if (action === "delete" && !name)
    throw new UsageError(`Name the snapshot to delete. See: ${labCommand("snapshot list")}`);
  if (action === "list" && name)
    throw new UsageError("snapshot list takes no name. For another stack, use --stack NAME.");
  if (action !== "list" && invocation.json) throw new UsageError("--json is for snapshot list only.");
  const act = async (lab: Built): Promise<void> => {
    const pool = machineIn(lab.state, invocation.stack);
    await ACTIONS[action]({ ...lab, pool, records: await readRecords(pool) }, invocation, name);
  };
  await (action === "list" ? act(await openLab(invocation)) : changingLab(invocation, act));
}
