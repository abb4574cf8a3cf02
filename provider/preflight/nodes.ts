/** What is asked of running nodes: checks before a playbook, and evidence after one has failed. */
import { LabError, messageOf } from "../../common/errors";
import type { Connection } from "../../common/node";
import type { Inspection } from "../../common/playbook";
import { redact } from "../../common/redact";
import { asInput, ROOT_SHELL, withVariables } from "../../common/shell";
import { describeSkew, MOST_SKEW_SECONDS, setClock } from "../health/machines";
import { endOfOutput } from "../host/run";
import { waitFor } from "../host/wait";
import { runScript, ssh, sshWhenUp } from "../ssh";
import { type CheckResult, fault, ok, readResults } from "./results";

/** Three emulated guests that share one core take nearly this long. */
const MOST_REBOOT_SECONDS = 360;

async function clock(connection: Connection, skew: number, mend: boolean): Promise<CheckResult> {
  if (Math.abs(skew) <= MOST_SKEW_SECONDS) return ok("clock", "");
  const off = describeSkew(skew);
  if (!mend) return fault("clock", "clock-skew", `${off}. Set it there: sudo date -s '${-skew} seconds'`);
  await setClock(connection, skew);
  return fault("clock", "clock-skew", `${off}, and has been set.`, false);
}

/** Ends without an error when time is up, since the checks then say what is wrong with the node. */
async function awaitSettled(connection: Connection): Promise<void> {
  const input = asInput("systemctl is-system-running");
  const settled = async (): Promise<boolean> => {
    const { connected, status, stdout } = await ssh(connection, [ROOT_SHELL], { input, limitSeconds: 60 });
    const cutOff = !connected || status === 255;
    return !cutOff && !/^(initializing|starting|stopping)$/m.test(stdout);
  };
  await waitFor(MOST_REBOOT_SECONDS, settled, 2);
}

/** With `mend`, it waits for nodes that are rebooting, and sets a wrong clock. Without, it changes nothing. */
export async function runNodeChecks({ checks, nodes }: Inspection, mend: boolean): Promise<CheckResult[]> {
  // A node's checks probe its peers too, so none starts until all are there.
  if (mend) await Promise.all(nodes.map(({ connection }) => awaitSettled(connection)));
  const ofNode = async ({ name, connection, variables }: Inspection["nodes"][number]): Promise<CheckResult[]> => {
    let [printed, skew] = ["", NaN];
    const onLine = (line: string): void => {
      if (/^\d+$/.test(line)) skew = Math.round(Number(line) - Date.now() / 1000);
      printed += `${line}\n`;
    };
    const input = asInput(`${withVariables(variables, checks)}\nwait\ndate +%s`);
    const result = await sshWhenUp(connection, ROOT_SHELL, () => ({ input, onLine }), mend ? 30 : 0);
    if (Number.isNaN(skew)) throw new LabError(`Its checks were cut off: ${endOfOutput(result)}`);
    return [...readResults(printed, name), { ...(await clock(connection, skew, mend)), node: name }];
  };
  const unreachable = (node: string, error: unknown): CheckResult[] => {
    if (!(error instanceof LabError)) throw error;
    const cause = /Permission denied|Host key/.test(error.message) ? "ssh-auth-failed" : "ssh-unreachable";
    return [{ ...fault("ssh", cause, messageOf(error)), node }];
  };
  return (await Promise.all(nodes.map((node) => ofNode(node).catch((error) => unreachable(node.name, error))))).flat();
}

/** The findings that a script prints on each of these nodes. */
export async function runOnNodes(
  targets: { node: string; connection: Connection }[],
  what: string,
  script: string,
): Promise<CheckResult[]> {
  const each = targets.map(async ({ node, connection }) =>
    readResults(await runScript(connection, what, script), node),
  );
  return (await Promise.all(each)).flat();
}

/** One text for each node, without what it logged before `since`. A node that does not answer gives only a remark. */
export function collectEvidence({ evidence, nodes }: Inspection, since = ""): Promise<string[]> {
  return Promise.all(
    nodes.map(async ({ name, connection, variables }) => {
      const input = asInput(withVariables({ ...variables, NODE: name, SINCE: since }, evidence));
      const { stdout } = await ssh(connection, [ROOT_SHELL], { input, limitSeconds: 120 });
      return redact(stdout) || `=== ${name}: no evidence, as the node did not answer\n`;
    }),
  );
}
