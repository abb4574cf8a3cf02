import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import { ssh } from "../../provider/ssh";
import type { Invocation } from "../invocation";
import { Pulumi } from "../pulumi";
import { machineIn } from "../state";

/** The command gets the user's terminal, and its exit status becomes ours. */
export default async function shell(invocation: Invocation): Promise<void> {
  const [name, ...command] = invocation.args;
  const { connection, node } = machineIn(await (await Pulumi.for(invocation)).state(), invocation.stack, name);
  // Ctrl-C ends ssh, and this process must stay to remove the key's file.
  process.on("SIGINT", () => undefined);
  const { status, connected } = await ssh(connection, command, { interactive: true });
  if (!connected) throw new LabError(`${node} does not answer. See: ${labCommand("status")}`);
  process.exitCode = status;
}
