import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import type { Invocation } from "../invocation";
import { kubeconfigOf } from "../kubeconfig-file";
import { Pulumi } from "../pulumi";

export default async function kubeconfig(invocation: Invocation): Promise<void> {
  const text = kubeconfigOf(await (await Pulumi.for(invocation)).state());
  if (!text) throw new LabError(`The stack ${invocation.stack} has no admin user yet. Run: ${labCommand("up")}`);
  process.stdout.write(text);
}
