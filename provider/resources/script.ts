import { randomId } from "../../common/ids";
import type { Inputs } from "../../common/resources";
import type { Context, Handler } from "../handler";
import { withProgress } from "../host/wait";
import { runOnNodes } from "../preflight/nodes";
import { requireNoFailure } from "../preflight/results";
import { runScript, ssh } from "../ssh";

/** Runs a script that takes something back, unless the node is dead. */
export async function undoOn(
  { node, connection }: Inputs["Script"]["targets"][number],
  what: string,
  undo: string,
  { warn }: Context,
): Promise<void> {
  if ((await ssh(connection, ["true"])).connected) await runScript(connection, `undo "${what}"`, undo);
  else warn(`${node} does not answer, so "${what}" was not undone there.`);
}

/** Unlike a `remote.Command`, it gathers the findings of several nodes, and its delete does without a dead one. */
export const script: Handler<Inputs["Script"]> = {
  replacedBy: ["subject"],
  updatedBy: ["script", "volumes"],
  deleteBeforeReplace: true,

  async create({ targets, what, script: text }, context) {
    const id = randomId();
    // What a failed script has done is then undone with the rest, and the next up runs it again.
    context.exists(id);
    const found = await withProgress(
      context.progress,
      () => `Running: ${what}`,
      () => runOnNodes(targets, what, text),
    );
    requireNoFailure(found, `Stopped at the step to ${what}:`, context.warn);
    return { id };
  },

  async delete(_id, { targets, what, undo }, context) {
    if (undo) await Promise.all(targets.map((target) => undoOn(target, what, undo, context)));
  },
};
