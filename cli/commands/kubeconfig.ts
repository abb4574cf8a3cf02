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
  const { labs = [] } = state ?? {};
  const [name = ""] = args;
  const isAdmin = !name || name === labs[0]?.login?.user;
  const text = isAdmin ? admins : labs.flatMap(({ users }) => users[name]?.kubeconfig ?? [])[0];
  if (!text) throw new UsageError(`The stack ${stack} has no user ${name}. See: ${labCommand("users")}`);
  process.stdout.write(text);
}
