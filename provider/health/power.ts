/** Which of a lab's machines run, and switching them on and off in order. */
import { say } from "../../cli/invocation";
import type { LabMachine } from "../../cli/state";
import { LAB } from "../../common/command";
import { LabError } from "../../common/errors";
import { isControlPlane } from "../../common/node";
import { waitForAll, withProgress } from "../host/wait";
import { findDomain, pullPlug, shutDown, startDomain } from "../libvirt/domain";
import { listNames } from "../libvirt/virsh";
import { awaitBoot, openPoolAndNetwork } from "./machines";

/** `gone` is also a domain of that name that is not this lab's. */
export type Power = "running" | "paused" | "off" | "gone";
export type Powered = LabMachine & { power: Power };

/** It throws if a hypervisor does not answer. */
export async function readPower(machines: LabMachine[]): Promise<Powered[]> {
  const states = new Map<LabMachine, Power>();
  for (const uri of new Set(machines.map((machine) => machine.uri))) {
    const [active, paused] = [await listNames(uri, "list"), await listNames(uri, "list", "--state-paused")];
    for (const machine of machines.filter((each) => each.uri === uri)) {
      const { name } = machine;
      if (await findDomain(machine, name))
        states.set(machine, paused.includes(name) ? "paused" : active.includes(name) ? "running" : "off");
    }
  }
  return machines.map((machine) => ({ ...machine, power: states.get(machine) ?? "gone" }));
}

export function listed(machines: { node: string }[]): string {
  return machines.map(({ node }) => node).join(", ");
}

export function requireAll(machines: Powered[], stack: string): void {
  const gone = machines.filter(({ power }) => power === "gone");
  if (gone.length)
    throw new LabError(
      `The VM of ${listed(gone)} is gone, so nothing was changed. Run: ${LAB} up --refresh --stack ${stack}`,
    );
}

/** The control plane, and then the nodes that depend on it. */
function stages(machines: Powered[]): Powered[][] {
  return [true, false].map((first) => machines.filter(({ role }) => isControlPlane(role) === first));
}

/** Each stage has `bootMinutes` to answer over SSH before the next starts. With none, nothing is waited for. */
export async function startMachines(machines: Powered[], bootMinutes: number): Promise<void> {
  // Also for those that run: their network may have been stopped under them.
  for (const machine of new Map(machines.map((each) => [`${each.uri} ${each.pool}`, each])).values())
    await openPoolAndNetwork(machine);
  for (const stage of stages(machines)) {
    const idle = stage.filter(({ power }) => power !== "running");
    if (idle.length) say(`Starting ${listed(idle)}`);
    for (const { uri, name } of idle) await startDomain(uri, name);
    if (bootMinutes) await waitForAll(idle.map((machine) => awaitBoot(machine, say, bootMinutes)));
  }
}

/** Workers go first, while the API and the master's NFS export are still there for their pods. */
export async function stopMachines(machines: Powered[], force: boolean): Promise<void> {
  const active = machines.filter(({ power }) => power === "running" || power === "paused");
  for (const stage of stages(active)
    .toReversed()
    .filter(({ length }) => length)) {
    const stop = ({ uri, name }: Powered): Promise<void> => (force ? pullPlug(uri, name) : shutDown(uri, name));
    await withProgress(
      say,
      () => `Stopping ${listed(stage)}`,
      () => waitForAll(stage.map(stop)),
    );
  }
}
