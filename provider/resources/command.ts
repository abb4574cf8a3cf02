import { lastWords } from "../../host/run";
import { sshWhenUp } from "../../host/ssh";
import { LabError } from "../../plan/errors";
import { redact } from "../../plan/redact";
import { ROOT_SHELL } from "../../plan/shell";
import type { Handler } from "../handler";
import { randomId } from "../ids";
import type { Inputs } from "../types";

/** What `remote.Command` does for the lab, on a node behind a remote hypervisor. */
export const command: Handler<Inputs["Command"]> = {
  replacedBy: ["triggers"],
  updatedBy: ["stdin"],

  async create({ connection, stdin }) {
    const result = await sshWhenUp(connection, ROOT_SHELL, () => ({ input: stdin }));
    if (result.status !== 0)
      throw new LabError(`The script has failed on ${connection.host}:\n${redact(lastWords(result))}`);
    return { id: randomId(), outputs: { stdout: result.stdout } };
  },
};
