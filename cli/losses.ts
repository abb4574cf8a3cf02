/** What the commands say before they destroy or stop something. */
import { ofType } from "../common/resources";
import { lossesOf, messagesOf } from "../components/losses";
import { warn } from "./invocation";
import type { LabState, StoredResource } from "./state";

function lossesIf({ resources }: LabState, op: string, affected: StoredResource[]): string[] {
  return messagesOf(lossesOf(resources.map((each) => ({ ...each, op: affected.includes(each) ? op : "same" }))));
}

/** What is lost with whole Labs, whose resources these are. */
export function lostWithLabs(state: LabState, resources: StoredResource[] = state.resources): string[] {
  const losses = lossesIf(state, "delete", resources);
  return losses.length ? [...losses, "every snapshot is lost"] : [];
}

/** These nodes' own disks, with their further ones. */
export function withExtraDisks({ resources }: LabState, disks: StoredResource[]): StoredResource[] {
  const vmNames = ofType("Volume", disks).map(({ inputs }) => inputs.domain);
  return [...disks, ...ofType("ExtraDisk", resources).filter(({ inputs }) => vmNames.includes(inputs.domain))];
}

/** What is lost with these disks and the VMs on them. */
export function lostWithDisks(state: LabState, disks: StoredResource[]): string[] {
  const vmNames = ofType("Volume", disks).map(({ inputs }) => inputs.domain);
  const vms = ofType("Domain", state.resources).filter(({ inputs }) => vmNames.includes(inputs.name));
  return lossesIf(state, "replace", [...disks, ...vms]);
}

/** What is lost when every VM is shut down. */
export function lostAtStop(state: LabState): string[] {
  return lossesIf(state, "update", ofType("Domain", state.resources));
}

export function warnOfLosses(losses: string[]): void {
  for (const loss of losses) warn(`Data is lost: ${loss}.`);
}
