/** Sets up all that plain `pulumi` and the cluster's client need in the user's shell. */
import { ConfigError } from "../../common/errors";
import type { Blueprint } from "../../components/distributions/distribution";
import { readWithProxy } from "../config";
import { type Invocation, warn } from "../invocation";
import { kubeconfigPath, saveKubeconfig } from "../kubeconfig-file";
import { Pulumi } from "../pulumi";
import { setUpClient } from "./clients";
import { installPrograms, labVariables } from "./hypervisor";
import { selectStackToBuild } from "./stack-creation";

/** Undefined, with a warning, for a stack file that has problems. The advice for some of those is a `pulumi` command. */
function readIfValid(invocation: Invocation): Promise<Blueprint | undefined> {
  return readWithProxy(invocation).catch((error: unknown) => {
    if (!(error instanceof ConfigError)) throw error;
    warn(`${error.message}\nPlain pulumi works with these lines. Run env again once the file is correct.`);
    return undefined;
  });
}

/** Gives the variables to export, and the folders to put in front of PATH. */
export async function setUpShell(
  invocation: Invocation,
): Promise<{ variables: Record<string, string>; path: string[] }> {
  const { stack } = invocation;
  const blueprint = await readIfValid(invocation);
  if (blueprint) await installPrograms(blueprint);
  const pulumi = await Pulumi.for(invocation);
  await selectStackToBuild(pulumi);
  const state = await pulumi.state();
  await saveKubeconfig(stack, state);

  const path = blueprint ? [await setUpClient(blueprint, stack, state?.labs[0]?.cluster?.api)] : [];
  if (pulumi.toolchain.bin) path.push(pulumi.toolchain.bin);
  const forLab = blueprint ? labVariables(blueprint.plan) : {};
  return { variables: { ...pulumi.env, ...forLab, KUBECONFIG: kubeconfigPath(stack) }, path };
}
