import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Blueprint } from "../../distributions";
import { obtainFolder } from "../../host/artefacts";
import { homePath, PACKAGE_ROOT } from "../../host/paths";
import { openTunnel } from "../../host/tunnel";
import { LabError } from "../../plan/errors";
import { libvirtName, masterOf } from "../../plan/plan";
import { throughTunnel, type Tunnel, tunnelFor } from "../../plan/remote";
import { quote } from "../../plan/shell";
import { readWithProxy } from "../config";
import { chooseUris, installPrograms, labVariables, wake } from "../hypervisor";
import { type Invocation, say } from "../invocation";
import { kubeconfigPath, saveKubeconfig } from "../kubeconfig-file";
import { projectName } from "../project";
import { Pulumi } from "../pulumi";

/** A folder with these scripts, by name. */
async function scriptFolder(stack: string, scripts: [name: string, line: string][]): Promise<string> {
  const folder = homePath("clients", projectName(), stack);
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  for (const [name, line] of scripts)
    await writeFile(join(folder, name), `#!/usr/bin/env bash\n${line}\n`, { mode: 0o755 });
  return folder;
}

/** A folder with the cluster's client, or with a script of that name that runs the master's. */
async function clientFolder({ plan, distribution }: Blueprint, stack: string, tunnel?: Tunnel): Promise<string> {
  const { programs, name, masterKubeconfig } = distribution.client(plan);
  try {
    const folder = await obtainFolder(programs, say);
    if (!tunnel) return folder;
    // Clients before 1.19 ignore the kubeconfig's proxy-url.
    const variables = Object.entries(throughTunnel(tunnel)).map((pair) => pair.join("="));
    const clients = [name, "kubectl"].filter((each) => existsSync(join(folder, each)));
    return await scriptFolder(
      stack,
      clients.map((each) => [each, `${variables.join(" ")} exec ${quote(join(folder, each))} "$@"`]),
    );
  } catch (error) {
    if (!(error instanceof LabError)) throw error;
    say(`warning: ${error.message}\nUntil then ${name} runs on the master, where it cannot read your files.`);
  }
  const ssh = [join(PACKAGE_ROOT, "package/okd-lab"), "ssh", "--stack", stack, masterOf(plan).name, "--"];
  const remote = `sudo env KUBECONFIG=${masterKubeconfig} ${name}`;
  return scriptFolder(stack, [
    [name, `cd ${quote(process.cwd())} && exec ${[...ssh, remote].map(quote).join(" ")} "\${@@Q}"`],
  ]);
}

export default async function env(invocation: Invocation): Promise<void> {
  const { stack } = invocation;
  const blueprint = await readWithProxy(invocation);
  await installPrograms(blueprint);
  const pulumi = await Pulumi.for(invocation);
  await pulumi.select();
  const uris = chooseUris(blueprint.plan);
  await wake(uris);
  const state = await pulumi.state();
  await saveKubeconfig(stack, state);
  const tunnel = state?.api ? state.api.tunnel : tunnelFor(uris[0] ?? "", libvirtName(projectName(), stack));
  // A preview works without it.
  if (tunnel) await openTunnel(tunnel).catch((error: Error) => say(`warning: ${error.message}`));

  const variables = { ...pulumi.env, ...labVariables(blueprint.plan), KUBECONFIG: kubeconfigPath(stack) };
  const folders = [await clientFolder(blueprint, stack, tunnel), pulumi.toolchain.bin ?? []].flat();
  for (const [name, value] of Object.entries(variables)) console.log(`export ${name}=${quote(value)}`);
  console.log(`export PATH=${quote(folders.join(":"))}:"$PATH"`);
}
