import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Blueprint } from "../../distributions";
import { obtainFolder } from "../../host/artefacts";
import { homePath, PACKAGE_ROOT } from "../../host/paths";
import { LabError } from "../../plan/errors";
import { masterOf } from "../../plan/plan";
import { quote } from "../../plan/shell";
import { readWithProxy } from "../config";
import { chooseUri, installPrograms, labVariables, wake } from "../hypervisor";
import { type Invocation, say } from "../invocation";
import { kubeconfigPath, saveKubeconfig } from "../kubeconfig-file";
import { projectName } from "../project";
import { Pulumi } from "../pulumi";

/** A folder with the cluster's client, or with a script of that name that runs the master's. */
async function clientFolder({ plan, distribution }: Blueprint, stack: string): Promise<string> {
  const { programs, name, masterKubeconfig } = distribution.client(plan);
  try {
    return await obtainFolder(programs, say);
  } catch (error) {
    if (!(error instanceof LabError)) throw error;
    say(`warning: ${error.message}\nUntil then ${name} runs on the master, where it cannot read your files.`);
  }
  const folder = homePath("clients", projectName(), stack);
  const ssh = [join(PACKAGE_ROOT, "package/okd-lab"), "ssh", "--stack", stack, masterOf(plan).name, "--"];
  const remote = `sudo env KUBECONFIG=${masterKubeconfig} ${name}`;
  await mkdir(folder, { recursive: true });
  const script = `#!/usr/bin/env bash\ncd ${quote(process.cwd())} && exec ${[...ssh, remote].map(quote).join(" ")} "\${@@Q}"\n`;
  await writeFile(join(folder, name), script, { mode: 0o755 });
  return folder;
}

export default async function env(invocation: Invocation): Promise<void> {
  const { stack } = invocation;
  const blueprint = await readWithProxy(invocation);
  await installPrograms(blueprint);
  const pulumi = await Pulumi.for(invocation);
  await pulumi.select();
  await wake(chooseUri(blueprint.plan));
  await saveKubeconfig(stack, await pulumi.state());

  const variables = { ...pulumi.env, ...labVariables(blueprint.plan), KUBECONFIG: kubeconfigPath(stack) };
  const folders = [await clientFolder(blueprint, stack), pulumi.toolchain.bin ?? []].flat();
  for (const [name, value] of Object.entries(variables)) console.log(`export ${name}=${quote(value)}`);
  console.log(`export PATH=${quote(folders.join(":"))}:"$PATH"`);
}
