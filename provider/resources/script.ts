import { readFindings, requireNoFailure } from "../../host/preflight/findings";
import { runScript, ssh } from "../../host/ssh";
import { withTicks } from "../../host/wait";
import type { Handler } from "../handler";
import { randomId } from "../ids";
import type { Inputs } from "../types";

/** Unlike a `remote.Command`, it words the findings that its script prints, and its delete does without a dead node. */
export const script: Handler<Inputs["Script"]> = {
  replacedBy: ["volume"],
  updatedBy: ["script"],
  deleteBeforeReplace: true,

  async create({ connection, node, what, script: text }, { progress, warn }) {
    const printed = await withTicks(
      progress,
      () => `Running on ${node}: ${what}`,
      () => runScript(connection, what, text),
    );
    requireNoFailure(readFindings(printed, node), `Stopped at the step to ${what}:`, warn);
    return { id: randomId() };
  },

  async delete(_id, { connection, node, what, undo }, { warn }) {
    if (!undo) return;
    if ((await ssh(connection, ["true"])).connected) await runScript(connection, `undo "${what}"`, undo);
    else warn(`${node} does not answer, so "${what}" was not undone there.`);
  },
};
