import { labCommand } from "../../common/command";
import { digest } from "../../common/digest";
import { randomId } from "../../common/ids";
import type { Inputs } from "../../common/resources";
import { type Handler, needsRebuild } from "../handler";
import { Job } from "../playbook/job";
import { runPlaybook } from "../playbook/retry";

function counting(variables: Record<string, unknown>, idle: string[] = []): Record<string, unknown> {
  const counts = (name: string): boolean => !idle.some((pattern) => new RegExp(pattern).test(name));
  return Object.fromEntries(Object.entries(variables).filter(([name]) => counts(name)));
}

type WithVariables = Pick<Inputs["Playbook"], "variables" | "idleVariables">;

/** An update if a variable has changed that has an effect on what is installed. */
export function compareVariables(olds: WithVariables, news: WithVariables): { updates: "variables"[] } {
  const [before, after] = [olds, news].map(({ variables }) => digest(counting(variables, news.idleVariables)));
  return { updates: before === after ? [] : ["variables"] };
}

/** A playbook that has passed on the whole cluster. Workers that come or go later do not run it again. */
export const playbook: Handler<Inputs["Playbook"]> = {
  replacedBy: ["volume"],
  updatedBy: [],
  compare: compareVariables,
  refusals(olds, news) {
    const changed = (field: "settled" | "core"): string[] =>
      Object.entries(olds[field] ?? {}).flatMap(([key, was]) => ((news[field]?.[key] ?? was) === was ? [] : key));
    return [
      ...changed("settled").map((key) => needsRebuild(key, olds.settled?.[key], news.settled?.[key])),
      ...(olds.volume === news.volume ? changed("core") : []).map(
        (node) => `Only a new cluster can give ${node} a new disk. For that, run: ${labCommand("rebuild")}`,
      ),
    ];
  },

  async create(inputs, context) {
    const { master, job, after, machines } = inputs;
    // A worker may have been added or rebuilt since the earlier playbook ran.
    const stale = after && (await new Job(master, after.job, "").seen()) !== digest(machines);
    await runPlaybook(job, inputs, context, stale ? [after.playbook] : []);
    return { id: randomId() };
  },
};
