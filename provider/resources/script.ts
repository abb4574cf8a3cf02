import type { Inputs } from "../../common/resources";
import { atCreationOnly, type Context, type Handler } from "../handler";
import { withProgress } from "../host/wait";
import { runOnNodes } from "../preflight/nodes";
import { requireNoFailure } from "../preflight/results";
import { runScript, ssh } from "../ssh";

type Script = Inputs["Script"];
type Target = Script["targets"][number];

/** Runs a script that takes something back, unless the node is dead. */
export async function undoOn(
  { node, connection }: Target,
  what: string,
  undo: string,
  { warn }: Context,
): Promise<void> {
  if ((await ssh(connection, ["true"])).connected) await runScript(connection, `undo "${what}"`, undo);
  else warn(`${node} does not answer, so "${what}" was not undone there.`);
}

/**
 * A script on nodes, for what `remote.Command` cannot do. It reaches a node through a remote hypervisor, gathers the
 * check results of several nodes, and does not need a dead node for its delete.
 */
export const script: Handler<Script> = {
  onChange: {
    subject: "replace",
    script: (_from, _to, _olds, { runsOnce }) => (runsOnce ? [] : "update"),
    volumes: "update",
    ...atCreationOnly("what", "undo", "runsOnce", "isCheck", "targets"),
  },
  deleteBeforeReplace: true,
  secrets: ["stdout"],

  async create(inputs, context) {
    // What a failed script has done is then undone with the rest, and the next up runs it again.
    context.exists();
    const { targets, what, script: text } = inputs;
    const { results, stdout } = await withProgress(context.progress, `Running: ${what}`, () =>
      runOnNodes(targets, what, text),
    );
    requireNoFailure(results, `Stopped at the step to ${what}:`, context.warn);
    return { outputs: { stdout } };
  },

  async delete(_id, { targets, what, undo }, context) {
    if (undo) await Promise.all(targets.map((target) => undoOn(target, what, undo, context)));
  },
};
