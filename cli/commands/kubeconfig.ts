import { labCommand } from "../../common/command";
import { LabError, UsageError } from "../../common/errors";
import type { Invocation } from "../invocation";
import { kubeconfigOf } from "../kubeconfig-file";
import { Pulumi } from "../pulumi";

export default async function kubeconfig(invocation: Invocation): Promise<void> {
  const { stack, args } = invocation;
  const state = await (await Pulumi.for(invocation)).state();
  const admins = kubeconfigOf(state);
  if (!admins) throw new LabError(`The stack ${stack} has no admin user yet. Run: ${labCommand("up")}`);
  const { login, users = {} } = state?.labs[0] ?? {};
  const [name = ""] = args;
  const text = !name || name === login?.user ? admins : users[name]?.kubeconfig;
  if (!text) throw new UsageError(`The stack ${stack} has no user ${name}. See: ${labCommand("users")}`);
  process.stdout.write(text);
}
