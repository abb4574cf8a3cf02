/** Which of a lab's VMs run, and switching them on and off in order. */
import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import type { LabMachine } from "../../common/lab-record";
import { isControlPlane } from "../../common/node";
import type { Vm } from "../../common/machine-inputs";
import type { Reporter } from "../handler";
import { waitForAll, withProgress } from "../host/wait";
import { findDomain, pullPlug, shutDown, startDomain } from "../libvirt/domain";
import { listNames } from "../libvirt/virsh";
import { awaitBoot, correctClock, openPoolAndNetwork } from "./machines";

/** A VM is also `gone` if one of its name exists that is not this lab's. */
export type PowerState = "running" | "paused" | "off" | "gone";
export type Powered = LabMachine & { power: PowerState };

/** It throws if the hypervisor does not answer. */
export async function powerOf(vm: Vm): Promise<PowerState> {
  const active = await listNames(vm.uri, "list");
  if (!(await findDomain(vm, vm.name))) return "gone";
  if (!active.includes(vm.name)) return "off";
  return (await listNames(vm.uri, "list", "--state-paused")).includes(vm.name) ? "paused" : "running";
}

export function readPower(machines: LabMachine[]): Promise<Powered[]> {
  return Promise.all(machines.map(async (machine) => ({ ...machine, power: await powerOf(machine) })));
}

export function isOn({ power }: Powered): boolean {
  return power === "running" || power === "paused";
}

export function nodeNames(machines: { node: string }[]): string {
  return machines.map(({ node }) => node).join(", ");
}

export function requireNoneGone(machines: Powered[]): void {
  const gone = machines.filter(({ power }) => power === "gone");
  if (!gone.length) return;
  throw new LabError(
    `The VM of ${nodeNames(gone)} is gone, so nothing was changed. Run: ${labCommand("up --refresh")}`,
  );
}

/** The control plane, and then the nodes that depend on it. */
function inStartOrder(machines: Powered[]): Powered[][] {
  const controlPlane = machines.filter(({ role }) => isControlPlane(role));
  const others = machines.filter(({ role }) => !isControlPlane(role));
  return [controlPlane, others].filter((group) => group.length > 0);
}

export async function startMachines(machines: Powered[], reporter: Reporter): Promise<void> {
  requireNoneGone(machines);
  // The network may also have been stopped under a VM that runs.
  for (const machine of machines) await openPoolAndNetwork(machine);
  for (const group of inStartOrder(machines.filter(({ power }) => power !== "running"))) {
    reporter.tell(`Starting ${nodeNames(group)}`);
    for (const { uri, name } of group) await startDomain(uri, name);
    await waitForAll(group.map((machine) => awaitBoot(machine, reporter.progress)));
  }
  await waitForAll(machines.map((machine) => correctClock(machine, reporter)));
}

/** Workers go first, while the API and the master's NFS export are still there for their pods. */
export async function stopMachines(machines: Powered[], force: boolean, { progress }: Reporter): Promise<void> {
  const stop = force ? pullPlug : shutDown;
  for (const group of inStartOrder(machines.filter(isOn)).toReversed()) {
    await withProgress(progress, `Stopping ${nodeNames(group)}`, () =>
      waitForAll(group.map(({ uri, name }) => stop(uri, name))),
    );
  }
}
