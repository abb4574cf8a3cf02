import { LabError } from "../../common/errors";
import { randomId } from "../../common/ids";
import { redact } from "../../common/redact";
import type { Inputs } from "../../common/resources";
import { ROOT_SHELL } from "../../common/shell";
import type { Handler } from "../handler";
import { endOfOutput } from "../host/run";
import { sshWhenUp } from "../ssh";

/** What `remote.Command` does for the lab, on a node behind a remote hypervisor. */
export const command: Handler<Inputs["Command"]> = {
  replacedBy: ["triggers"],
  updatedBy: ["stdin"],

  async create({ connection, stdin }) {
    const result = await sshWhenUp(connection, ROOT_SHELL, () => ({ input: stdin }));
    if (result.status !== 0)
      throw new LabError(`The script has failed on ${connection.host}:\n${redact(endOfOutput(result))}`);
    return { id: randomId(), outputs: { stdout: result.stdout } };
  },
};
