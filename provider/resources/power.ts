import type { Inputs } from "../../common/resources";
import { atCreationOnly, type Handler } from "../handler";
import { awaitBoot, correctClock, describeSkew, isSkewed, switchOn, vitalsOf } from "../health/machines";
import { powerOf } from "../health/power";
import { networkIsActive } from "../libvirt/network";
import { hypervisorAnswers } from "../libvirt/reachable";

/** A VM that runs, answers over SSH and has the right time. Its output `readySince` is new after each update. */
export const power: Handler<Inputs["Power"]> = {
  onChange: {
    hardware: "update",
    // These two are unknown in a preview that makes the VM or its network again.
    name: "update",
    network: "update",
    ...atCreationOnly("uri", "owner", "pool", "node", "bridge", "connection"),
  },

  async inspect(vm) {
    const { uri, node, network, bridge } = vm;
    if (!(await hypervisorAnswers(uri))) return `${uri} does not answer, so there is no telling whether ${node} runs.`;
    const state = await powerOf(vm);
    if (state !== "running") return `${node} is ${state}, so up starts it.`;
    // Without its network, a node's address would lead to some other host.
    if (!bridge && !(await networkIsActive(uri, network))) return `${node} has no network, so up reconnects it.`;
    const vitals = await vitalsOf(vm.connection);
    if (!vitals) return `${node} runs and does not answer, so up waits for it.`;
    return isSkewed(vitals) ? `${node}: ${describeSkew(vitals.skewSeconds)}, so up sets it.` : undefined;
  },

  async create(vm, context) {
    await switchOn(vm);
    await awaitBoot(vm, context.progress);
    await correctClock(vm, context);
    return { outputs: { readySince: new Date().toISOString() } };
  },
};
