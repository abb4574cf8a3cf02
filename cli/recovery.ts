/** Clears what an interrupted run has left, so that the next one needs no help. */
import { LabError } from "../common/errors";
import { sweepScratch } from "../common/paths";
import { awaitHealthy, setClocks } from "../provider/health/cluster";
import { readPower, startMachines } from "../provider/health/power";
import { eventually, withProgress } from "../provider/host/wait";
import { clusterNodes } from "../provider/kube/api";
import { removeStray } from "../provider/kube/objects";
import { definePool } from "../provider/libvirt/storage";
import { say, warn } from "./invocation";
import type { Pulumi } from "./pulumi";
import { clearDeadLocks } from "./setup/file-backend";
import { startPrivateIfUsed } from "./setup/hypervisor";
import type { LabMachine, LabState } from "./state";

/** Gives the state as the dead run left it. Each of our steps can be done twice, so none needs a decision. */
export async function recover(pulumi: Pulumi, stack: string): Promise<LabState | undefined> {
  await sweepScratch();
  const cleared = await clearDeadLocks(await pulumi.backend(), stack);
  const found = await pulumi.state();
  const state = found && { ...found, undisturbed: cleared };
  if (!cleared || !state?.pending.length) return state;
  say(`Taking over ${state.pending.length} unfinished steps from a run that has died`);
  const halfDeleted = state.pending.filter(({ type, urn }) => type === "deleting" && /\$okd-lab:\w+:\w+::/.test(urn));
  if (halfDeleted.length) {
    await startPrivateIfUsed(state.uris);
    const targets = halfDeleted.flatMap(({ urn }) => ["--target", urn]);
    // What cannot be looked at stays in the state, and must not stand in the way of a destroy.
    await pulumi.capture(["refresh", "--yes", "--skip-preview", ...targets]).catch(warnOf);
  }
  // An import drops them. It takes the lock, and so fails if a run has started meanwhile.
  await pulumi.capture(["stack", "import"], {}, await pulumi.capture(["stack", "export"]));
  return state;
}

export type Spared = (machine: LabMachine) => boolean;

function warnOf(error: unknown): void {
  if (!(error instanceof LabError)) throw error;
  warn(error.message);
}

/**
 * Makes the world agree with the state again, before an `up`: it starts the lab and sets its clocks. `spared` are the
 * machines that the `up` will remove. What fails here is only a warning, since the `up` may be about to mend it.
 * An `up` that is known to be `unchanged` issues no certificate, and so does not wait for the clocks of a lab that runs.
 */
export async function revive(state: LabState, spared: Spared, unchanged = false): Promise<void> {
  const { pending, login, clusters, undisturbed } = state;
  if (pending.length && !undisturbed) {
    return say(
      `warning: The state has ${pending.length} unfinished steps, and on this backend they may be a teammate's. ` +
        "So no VM is started and nothing is cleared away. If that run has died, run pulumi cancel, " +
        "and then pulumi refresh --clear-pending-creates.",
    );
  }
  const finished = login && !pending.length;
  const began = Date.now();
  const start = async (): Promise<void> => {
    const machines = (await readPower(state.machines)).filter(
      (machine) => machine.power !== "gone" && !spared(machine),
    );
    // The steps of an unfinished lab wait for their machines themselves.
    await startMachines(machines, finished ? 6 : 0);
    if (!finished) return;
    const ran = machines.every(({ power }) => power === "running");
    if (ran && unchanged) return void setClocks(machines).catch(warnOf);
    const vitals = await setClocks(machines);
    if (ran) return;
    const wanted = ({ name }: LabMachine): boolean => machines.some((machine) => machine.name === name);
    for (const { members, ...cluster } of clusters) {
      if (members[0] && wanted(members[0]))
        await awaitHealthy({ ...cluster, members: members.filter(wanted) }, began, 6, vitals);
    }
  };
  // Only a definition is lost with a pool, and a refresh cannot look for the disks without it.
  for (const pool of state.pools) await definePool(pool, pool.path).catch(warnOf);
  await start().catch(warnOf);

  // Unlike ours, the Kubernetes provider refuses an object that it has made and not recorded.
  // Beside a run that may be live, such an object may be one that it is making just now.
  if (undisturbed) for (const { api, path } of state.unrecorded) await removeStray(api, path);
}

export function isRefresh(flag: string): boolean {
  return /^(-r|--refresh(=true)?)$/.test(flag);
}

/**
 * A refresh fails while the API is silent, and so would never get to mend a deleted network or master's VM.
 * Those are then seen to first. False if that has failed.
 */
export async function mendMachines(
  pulumi: Pulumi,
  { api }: LabState,
  env: Record<string, string>,
  flags: string[],
  spared: Spared,
): Promise<boolean> {
  if (!api || (await clusterNodes(api).catch(() => undefined))) return true;
  say("The API does not answer, so the network and the machines are refreshed first");
  await pulumi.capture(["refresh", "--yes", "--skip-preview", "--target", "**:Infrastructure$**"], env);
  const unrefreshed = flags.filter((flag) => !isRefresh(flag));
  if (!(await pulumi.runOnTerminal("up", env, unrefreshed))) return false;
  const mended = await pulumi.state();
  if (mended) await revive(mended, spared);
  await withProgress(
    say,
    () => "Waiting for the API",
    () => eventually(360, () => clusterNodes(api)),
  );
  return true;
}
