import { labCommand } from "../../common/command";
import { digest } from "../../common/digest";
import type { Inputs } from "../../common/resources";
import { atCreationOnly, type Handler, needsRebuild } from "../handler";
import { Job } from "../playbook/job";
import { runPlaybook } from "../playbook/retry";

type Playbook = Inputs["Playbook"];

/** These say how a playbook is run. A change of them alone is no reason to run it again. */
export const PLAYBOOK_RUN = {
  ...atCreationOnly("master", "folder", "playbook", "phases", "waits", "attempts"),
  ...atCreationOnly("inventory", "machines", "inspection"),
};

/** A hash of the variables that have an effect on what is installed. */
function effective(variables: Playbook["variables"], idle: string[] = []): string {
  const hasEffect = (name: string): boolean => !idle.some((pattern) => new RegExp(pattern).test(name));
  return digest(Object.fromEntries(Object.entries(variables).filter(([name]) => hasEffect(name))));
}

/** The keys that both maps have, with different values. */
function changedKeys(from: Record<string, string> = {}, to: Record<string, string> = {}): string[] {
  return Object.keys(from).filter((key) => to[key] !== undefined && to[key] !== from[key]);
}

/** A playbook that has passed on the whole cluster. Workers that come or go later do not run it again. */
export const playbook: Handler<Playbook> = {
  onChange: {
    ...PLAYBOOK_RUN,
    volume: "replace",
    variables: (from, to, _olds, { idleVariables }) =>
      effective(from, idleVariables) === effective(to, idleVariables) ? [] : "update",
    files: "update",
    expressions: "update",
    hostVariables: "update",
    fixedSettings: (from, to) => changedKeys(from, to).map((key) => needsRebuild(key, from?.[key], to?.[key])),
    core(from, to, olds, news) {
      // With a new disk for the first master, it is a new cluster anyway.
      if (olds.volume !== news.volume) return [];
      return changedKeys(from, to).map((node) => ({
        reason: `Only a new cluster can give ${node} a new disk. For that, run: ${labCommand("rebuild")}`,
      }));
    },
    ...atCreationOnly("job", "idleVariables", "after"),
  },

  async create(inputs, context) {
    const { master, job, after, machines } = inputs;
    // A worker may have been added or rebuilt since the earlier playbook ran.
    const stale = after && (await new Job(master, after.job, "").seen()) !== digest(machines);
    await runPlaybook(job, inputs, context, stale ? [after.playbook] : []);
  },
};
