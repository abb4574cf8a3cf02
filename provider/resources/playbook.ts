import { Job } from "../../host/job";
import { digest } from "../../plan/digest";
import { type Handler, needsRebuild } from "../handler";
import { randomId } from "../ids";
import { runPlaybook } from "../retry";
import type { Inputs } from "../types";

/** A playbook that has passed on the whole cluster. Workers that come or go later do not run it again. */
export const playbook: Handler<Inputs["Playbook"]> = {
  replacedBy: ["volume"],
  updatedBy: ["variables"],
  refusals: ({ settled: olds = {} }, { settled: news = {} }) =>
    Object.keys(olds)
      .filter((key) => key in news && olds[key] !== news[key])
      .map((key) => needsRebuild(key, olds[key], news[key])),

  async create(inputs, context) {
    const { master, job, after, machines } = inputs;
    // A worker may have been added or rebuilt since the earlier playbook ran.
    const stale = after && (await new Job(master, after.job, "").seen()) !== digest(machines);
    await runPlaybook(job, inputs, context, stale ? [after.playbook] : []);
    return { id: randomId() };
  },
};
