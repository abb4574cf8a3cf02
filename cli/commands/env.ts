import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ConfigError, LabError } from "../../common/errors";
import { libvirtName } from "../../common/node";
import { homePath, PACKAGE_ROOT } from "../../common/paths";
import { throughTunnel, type Tunnel, tunnelFor } from "../../common/remote";
import { quote } from "../../common/shell";
import { shortName } from "../../common/stack-name";
import { masterOf } from "../../components/config/plan";
import { labDestinations } from "../../components/distributions/destinations";
import type { Blueprint } from "../../components/distributions/distribution";
import { obtainFolder } from "../../provider/cache";
import { openTunnel } from "../../provider/ssh/tunnel";
import { readWithProxy } from "../config";
import { type Invocation, requireStackFile, say, warn } from "../invocation";
import { kubeconfigPath, saveKubeconfig } from "../kubeconfig-file";
import { projectName } from "../project";
import { Pulumi } from "../pulumi";
import { chooseUris, installPrograms, labVariables, startPrivateIfUsed } from "../setup/hypervisor";
import type { LabState } from "../state";

/** A folder with these scripts, by name. */
async function scriptFolder(stack: string, scripts: [name: string, line: string][]): Promise<string> {
  const folder = homePath("clients", projectName(), shortName(stack));
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  for (const [name, line] of scripts)
    await writeFile(join(folder, name), `#!/usr/bin/env bash\n${line}\n`, { mode: 0o755 });
  return folder;
}

/** A folder with the cluster's client, or with a script of that name that runs the master's. */
async function clientFolder({ plan, distribution }: Blueprint, stack: string, tunnel?: Tunnel): Promise<string> {
  const { programs, name, masterKubeconfig } = distribution.access.client(plan);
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
    warn(`${error.message}\nUntil then ${name} runs on the master, where it cannot read your files.`);
  }
  const ssh = [join(PACKAGE_ROOT, "package/okd-lab"), "ssh", "--stack", stack, masterOf(plan).name, "--"];
  const remote = `sudo env KUBECONFIG=${masterKubeconfig} ${name}`;
  return scriptFolder(stack, [
    [name, `cd ${quote(process.cwd())} && exec ${[...ssh, remote].map(quote).join(" ")} "\${@@Q}"`],
  ]);
}

/** Undefined, with a warning, for a stack file that has problems. The advice for some of those is a `pulumi` command. */
async function readIfValid(invocation: Invocation): Promise<Blueprint | undefined> {
  requireStackFile(invocation);
  try {
    return await readWithProxy(invocation);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    warn(`${error.message}\nPlain pulumi works with these lines. Run env again once the file is correct.`);
    return undefined;
  }
}

/** Opens the way to the lab, and gives the folder with its cluster's client. */
async function openForClients(blueprint: Blueprint, stack: string, state: LabState | undefined): Promise<string> {
  const uris = chooseUris(blueprint.plan);
  await startPrivateIfUsed(uris);
  const tunnel = state?.api ? state.api.tunnel : tunnelFor(uris[0] ?? "", libvirtName(projectName(), stack));
  if (tunnel) {
    const listed = { destinations: labDestinations(blueprint), ...tunnel };
    // A preview works without it.
    await openTunnel(listed, state?.api?.server).catch((error: Error) => warn(error.message));
  }
  return clientFolder(blueprint, stack, tunnel);
}

export default async function env(invocation: Invocation): Promise<void> {
  const { stack } = invocation;
  const blueprint = await readIfValid(invocation);
  if (blueprint) await installPrograms(blueprint);
  const pulumi = await Pulumi.for(invocation);
  await pulumi.selectToBuild();
  const state = await pulumi.state();
  await saveKubeconfig(stack, state);

  const folders: string[] = [];
  if (blueprint) folders.push(await openForClients(blueprint, stack, state));
  if (pulumi.toolchain.bin) folders.push(pulumi.toolchain.bin);
  const forLab = blueprint ? labVariables(blueprint.plan) : {};
  const variables = { ...pulumi.env, ...forLab, KUBECONFIG: kubeconfigPath(stack) };
  for (const [name, value] of Object.entries(variables)) console.log(`export ${name}=${quote(value)}`);
  if (folders.length) console.log(`export PATH=${quote(folders.join(":"))}:"$PATH"`);
}
