/** What the commands say before they destroy or stop something. */
import { lossesOf, messagesOf, type Resource, VM } from "../components/losses";
import { warn } from "./invocation";
import type { LabState } from "./state";

type Recorded = LabState["recorded"][number];

function lossesIf({ recorded }: LabState, opOf: (resource: Recorded) => string): string[] {
  return messagesOf(lossesOf(recorded.map((resource) => ({ ...resource, op: opOf(resource) }))));
}

/** With these Labs, by URN, or with the whole stack. */
export function lostWithLabs(state: LabState, labs?: string[]): string[] {
  const losses = lossesIf(state, ({ lab }) => (!labs || labs.includes(lab) ? "delete" : "same"));
  return losses.length ? [...losses, "every snapshot is lost"] : [];
}

/** With these disks, by URN, and the VMs on them. */
export function lostWithDisks(state: LabState, urns: string[]): string[] {
  const disks = state.recorded.filter(({ urn }) => urns.includes(urn));
  const isOnOne = ({ type, name }: Resource): boolean =>
    type === VM && disks.some((disk) => disk.name === `${name}-disk`);
  return lossesIf(state, (resource) => (disks.includes(resource) || isOnOne(resource) ? "replace" : "same"));
}

/** When every VM is shut down. */
export function lostAtStop(state: LabState): string[] {
  return lossesIf(state, (resource) => (resource.type === VM ? "update" : "same"));
}

export function warnOfLosses(losses: string[]): void {
  for (const loss of losses) warn(`Data is lost: ${loss}.`);
}

export function warnOfDestroy(state: LabState): void {
  warnOfLosses(lostWithLabs(state));
}
