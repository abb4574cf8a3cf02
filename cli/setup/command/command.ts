/**
 * `remote.Command` for hosts that cannot download the official plugin. It serves what this program uses:
 * key logins to a pinned host. test/engine-slow/command.test.ts holds both plugins to one contract.
 */
import { LabError } from "../../../common/errors";
import { randomId } from "../../../common/ids";
import type { Connection } from "../../../common/node";
import type { Handler } from "../../../provider/handler";
import { endOfOutput, type Result } from "../../../provider/host/run";
import { pause } from "../../../provider/host/wait";
import { ssh } from "../../../provider/ssh";

interface Command {
  connection: Partial<Connection> & { host: string; dialErrorLimit?: number };
  create?: string;
  update?: string;
  delete?: string;
  stdin?: string;
  triggers?: unknown[];
  logging?: string;
  addPreviousOutputInEnv?: boolean;
  environment?: Record<string, string>;
}

async function dial({ connection, stdin, environment }: Command, text: string): Promise<Result> {
  const { user = "root", privateKey, hostKey, dialErrorLimit = 10 } = connection;
  if (!privateKey || !hostKey || environment || "proxy" in connection) {
    throw new LabError(
      "This command plugin, built for hosts without the official one, needs connection.privateKey and " +
        "connection.hostKey, and has no proxy or environment. Install Pulumi from pulumi.com to use those.",
    );
  }
  for (let failures = 0; ; failures++) {
    const result = await ssh({ ...connection, user, privateKey, hostKey }, [text], { input: stdin });
    if (result.connected) return result;
    if (failures === dialErrorLimit)
      throw new LabError(`after ${dialErrorLimit} failed attempts: ${endOfOutput(result)}`);
    await pause(Math.min(0.1 * 1.5 ** failures, 5));
  }
}

async function execute(inputs: Command, text: string | undefined): Promise<{ stdout: string; stderr: string }> {
  if (text === undefined) return { stdout: "", stderr: "" };
  const { status, stdout, stderr } = await dial(inputs, text);
  if (status !== 0) {
    throw new LabError(`Process exited with status ${status}: running ${JSON.stringify(text)}:\n${stdout}${stderr}`);
  }
  return { stdout: stdout.replace(/\n$/, ""), stderr: stderr.replace(/\n$/, "") };
}

export const command: Handler<Command> = {
  onChange: {
    triggers: "replace",
    connection: "update",
    create: "update",
    update: "update",
    delete: "update",
    stdin: "update",
    logging: "update",
    addPreviousOutputInEnv: "update",
    environment: "update",
  },
  secrets: ["connection"],
  create: async (inputs, { name }) => ({ id: name + randomId(), outputs: await execute(inputs, inputs.create) }),
  update: (_id, _olds, news) => execute(news, news.update ?? news.create),
  async delete(_id, state) {
    await execute(state, state.delete);
  },
};
