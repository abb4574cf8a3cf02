/** What is asked of running nodes: checks before a playbook, and evidence after one has failed. */
import { LabError } from "../../common/errors";
import type { Connection } from "../../common/node";
import type { Inspection } from "../../common/playbook";
import { redact } from "../../common/redact";
import type { Inputs } from "../../common/resources";
import { asInput, ROOT_SHELL, withVariables } from "../../common/shell";
import { describeSkew, MOST_SKEW_SECONDS, setClock } from "../health/machines";
import { endOfOutput } from "../host/run";
import { waitFor } from "../host/wait";
import { runScript, ssh, sshWhenUp, UnreachableNode } from "../ssh";
import { type CheckResult, fault, ok, readResults, warning } from "./results";

/** Three emulated guests that share one core take nearly this long. */
const MOST_REBOOT_SECONDS = 360;

async function checkClock(connection: Connection, skew: number, mend: boolean): Promise<CheckResult> {
  if (Math.abs(skew) <= MOST_SKEW_SECONDS) return ok("clock", "");
  const off = describeSkew(skew);
  if (!mend) return fault("clock", "clock-skew", `${off}. Set it there: sudo date -s '${-skew} seconds'`);
  await setClock(connection, skew);
  return warning("clock", "clock-skew", `${off}, and has been set.`);
}

/** Ends without an error when time is up, since the checks then say what is wrong with the node. */
async function awaitEndOfBoot(connection: Connection): Promise<void> {
  const input = asInput("systemctl is-system-running");
  const booted = async (): Promise<boolean> => {
    const { connected, status, stdout } = await ssh(connection, [ROOT_SHELL], { input, limitSeconds: 60 });
    const cutOff = !connected || status === 255;
    return !cutOff && !/^(initializing|starting|stopping)$/m.test(stdout);
  };
  await waitFor(MOST_REBOOT_SECONDS, booted, 2);
}

async function checkNode(node: Inspection["nodes"][number], checks: string, mend: boolean): Promise<CheckResult[]> {
  const { name, connection, variables } = node;
  let printed = "";
  let skew = NaN;
  const onLine = (line: string): void => {
    if (/^\d+$/.test(line)) skew = Math.round(Number(line) - Date.now() / 1000);
    printed += `${line}\n`;
  };
  const input = asInput(`${withVariables(variables, checks)}\nwait\ndate +%s`);
  try {
    const result = await sshWhenUp(connection, ROOT_SHELL, () => ({ input, onLine }), mend ? 30 : 0);
    if (Number.isNaN(skew)) throw new LabError(`Its checks were cut off: ${endOfOutput(result)}`);
    return [...readResults(printed, name), { ...(await checkClock(connection, skew, mend)), node: name }];
  } catch (error) {
    if (!(error instanceof LabError)) throw error;
    const cause = error instanceof UnreachableNode && error.loginFailed ? "ssh-auth-failed" : "ssh-unreachable";
    return [{ ...fault("ssh", cause, error.message), node: name }];
  }
}

/** With `mend`, it waits for nodes that are rebooting, and sets a wrong clock. Without, it changes nothing. */
export async function runNodeChecks({ checks, nodes }: Inspection, mend: boolean): Promise<CheckResult[]> {
  // A node's checks probe its peers too, so none starts until all are there.
  if (mend) await Promise.all(nodes.map(({ connection }) => awaitEndOfBoot(connection)));
  return (await Promise.all(nodes.map((node) => checkNode(node, checks, mend)))).flat();
}

/** Gives all that a script prints on these nodes, and the check results in that. */
export async function runOnNodes(
  targets: Inputs["Script"]["targets"],
  what: string,
  script: string,
): Promise<{ stdout: string; results: CheckResult[] }> {
  const printed = await Promise.all(targets.map(({ connection }) => runScript(connection, what, script)));
  const results = targets.flatMap(({ node }, index) => readResults(printed[index] ?? "", node));
  return { stdout: printed.join(""), results };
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
