import { LAB } from "../../common/command";
import { LabError } from "../../common/errors";
import type { Invocation } from "../invocation";
import { kubeconfigOf } from "../kubeconfig-file";
import { Pulumi } from "../pulumi";

export default async function kubeconfig(invocation: Invocation): Promise<void> {
  const { stack } = invocation;
  const text = kubeconfigOf(await (await Pulumi.for(invocation)).state());
  if (!text) throw new LabError(`The stack ${stack} has no admin user yet. Run: ${LAB} up --stack ${stack}`);
  process.stdout.write(text);
}
