/** Makes the cluster's client, `oc` or `kubectl`, usable from the user's shell. */
import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { LabError } from "../../common/errors";
import type { ApiAccess } from "../../common/kubeconfig";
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
import { say, warn } from "../invocation";
import { projectName } from "../project";
import { chooseUris, startPrivateIfUsed } from "./hypervisor";

/** Gives a folder that has a script for each of these names, and nothing else. */
async function writeScripts(stack: string, names: string[], lineOf: (name: string) => string): Promise<string> {
  const folder = homePath("clients", projectName(), shortName(stack));
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  for (const name of names)
    await writeFile(join(folder, name), `#!/usr/bin/env bash\n${lineOf(name)}\n`, { mode: 0o755 });
  return folder;
}

/** A folder with the cluster's client, or with a script of that name that runs the master's client. */
async function clientFolder({ plan, distribution }: Blueprint, stack: string, tunnel?: Tunnel): Promise<string> {
  const { programs, name, masterKubeconfig } = distribution.access.client(plan);
  try {
    const folder = await obtainFolder(programs, say);
    if (!tunnel) return folder;
    // Clients before 1.19 ignore the kubeconfig's proxy-url.
    const variables = Object.entries(throughTunnel(tunnel)).map((pair) => pair.join("="));
    const clients = [name, "kubectl"].filter((each) => existsSync(join(folder, each)));
    return await writeScripts(
      stack,
      clients,
      (each) => `${variables.join(" ")} exec ${quote(join(folder, each))} "$@"`,
    );
  } catch (error) {
    if (!(error instanceof LabError)) throw error;
    warn(`${error.message}\nUntil then ${name} runs on the master, where it cannot read your files.`);
  }
  const ssh = [join(PACKAGE_ROOT, "package/okd-lab"), "ssh", "--stack", stack, masterOf(plan).name, "--"];
  const command = [...ssh, `sudo env KUBECONFIG=${masterKubeconfig} ${name}`].map(quote).join(" ");
  return writeScripts(stack, [name], () => `cd ${quote(process.cwd())} && exec ${command} "\${@@Q}"`);
}

/** Starts the private libvirtd or opens the tunnel, and gives the client's folder. `api` is a built lab's. */
export async function setUpClient(blueprint: Blueprint, stack: string, api: ApiAccess | undefined): Promise<string> {
  const uris = chooseUris(blueprint.plan);
  await startPrivateIfUsed(uris);
  const tunnel = api ? api.tunnel : tunnelFor(uris[0] ?? "", libvirtName(projectName(), stack));
  if (tunnel) {
    const listed = { destinations: labDestinations(blueprint), ...tunnel };
    // A preview works without the tunnel.
    await openTunnel(listed, api?.server).catch((error: Error) => warn(error.message));
  }
  return clientFolder(blueprint, stack, tunnel);
}
