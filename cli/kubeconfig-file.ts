import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { kubeconfig } from "../common/kubeconfig";
import { homePath } from "../common/paths";
import { shortName } from "../common/stack-name";
import { projectName } from "./project";
import type { LabState } from "./state";

export function kubeconfigOf(state: LabState | undefined): string | undefined {
  const { login, pool } = state?.labs[0] ?? {};
  return login && pool && kubeconfig(pool.pool, login.user, login.api);
}

/** Where `lab env` points KUBECONFIG. */
export function kubeconfigPath(stack: string): string {
  return homePath("kubeconfigs", projectName(), shortName(stack));
}

/** Makes that file follow the state. */
export async function saveKubeconfig(stack: string, state: LabState | undefined): Promise<void> {
  const file = kubeconfigPath(stack);
  const text = kubeconfigOf(state);
  if (!text) return rm(file, { force: true });
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(file, text, { mode: 0o600 });
}
