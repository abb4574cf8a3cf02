import { ssh } from "../../host/ssh";
import { LAB } from "../../plan/command";
import { LabError } from "../../plan/errors";
import type { Invocation } from "../invocation";
import { Pulumi } from "../pulumi";
import { machineIn } from "../state";

/** Runs a command on a node, or on the master, with the user's terminal. Its exit status becomes ours. */
export async function onNode(invocation: Invocation, name: string | undefined, command: string[]): Promise<void> {
  const { stack } = invocation;
  const { connection, node } = machineIn(await (await Pulumi.for(invocation)).state(), stack, name);
  // Ctrl-C ends ssh, and this process must stay to remove the key's file.
  process.on("SIGINT", () => undefined);
  const { status, connected } = await ssh(connection, command, { interactive: true });
  if (!connected) throw new LabError(`${node} does not answer. See: ${LAB} status --stack ${stack}`);
  process.exitCode = status;
}

export default function shell(invocation: Invocation): Promise<void> {
  const [node, ...command] = invocation.args;
  return onNode(invocation, node, command);
}
