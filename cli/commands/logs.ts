import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import { redacting } from "../../common/redact";
import { endOfOutput } from "../../provider/host/run";
import { INSTALL_LOG } from "../../provider/playbook/job";
import { ssh } from "../../provider/ssh";
import type { Invocation } from "../invocation";
import { privateValues } from "../private-values";
import { Pulumi } from "../pulumi";
import { machineIn } from "../state";

export default async function logs(invocation: Invocation): Promise<void> {
  const { stack, follow } = invocation;
  const { pulumi, state } = await Pulumi.open(invocation);
  const { connection, node } = machineIn(state, stack);
  const hide = redacting(await privateValues(invocation, pulumi, state));
  const absent = `sudo test -e ${INSTALL_LOG} || { echo 'No playbook has run yet.' >&2; exit 1; }`;
  // Ctrl-C ends ssh, and this process must stay to remove the key's file.
  let interrupted = false;
  process.on("SIGINT", () => (interrupted = true));
  const result = await ssh(connection, [`${absent}; sudo tail -n +1 ${follow ? "-F" : ""} ${INSTALL_LOG}`], {
    onLine: (line) => console.log(hide(line)),
  });
  if (!result.connected) throw new LabError(`${node} does not answer. See: ${labCommand("status")}`);
  if (result.status && !interrupted) throw new LabError(endOfOutput(result));
}
