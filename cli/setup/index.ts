import { LabError } from "../../common/errors";
import { cachePath } from "../../common/paths";
import { hasArtefact, obtainFolder } from "../../provider/cache";
import { findProgram } from "../../provider/host/programs";
import type { Progress } from "../../provider/host/wait";
import { builtPulumi, isBuilt } from "./built";
import { installCachedPlugins, installPlugins, RELEASE } from "./official";
import { warnOfOldPulumi } from "./version";

export interface Toolchain {
  origin: "user" | "downloaded" | "built";
  /** A folder to put first on the PATH. */
  bin?: string;
  env: Record<string, string>;
}

/** The official CLI. Not by Pulumi's own installer, which ignores a proxy. */
async function download(progress: Progress): Promise<string | undefined> {
  try {
    return await obtainFolder(RELEASE, progress);
  } catch (error) {
    if (!(error instanceof LabError)) throw error;
    progress(`${error.message.split("\n")[0]}\nUsing a build from source instead.`);
    return undefined;
  }
}

/** The user's own Pulumi, else the official download, else a build. `OKD_LAB_TOOLCHAIN=build` goes straight to that. */
async function choose(progress: Progress, wantsOfficial: boolean): Promise<Toolchain> {
  // Type-checking the program would double the time of a preview.
  const noTypeCheck = { PULUMI_NODEJS_TRANSPILE_ONLY: process.env.PULUMI_NODEJS_TRANSPILE_ONLY || "true" };
  const quick = { PULUMI_SKIP_UPDATE_CHECK: "true", ...noTypeCheck };
  if (process.env.OKD_LAB_TOOLCHAIN !== "build") {
    const found = findProgram("pulumi");
    if (found && !found.startsWith(cachePath())) {
      await warnOfOldPulumi(found, progress);
      return { origin: "user", env: noTypeCheck };
    }
    const bin = wantsOfficial || hasArtefact(RELEASE) || !isBuilt() ? await download(progress) : undefined;
    if (bin) return { origin: "downloaded", bin, env: quick };
  }
  const { bin, env } = await builtPulumi(progress);
  return { origin: "built", bin, env: { ...quick, ...env } };
}

/** After this, `pulumi` is on this process's PATH. Once there is a build, only `wantsOfficial` tries the download again. */
export async function ensureToolchain(progress: Progress, wantsOfficial = false): Promise<Toolchain> {
  const toolchain = await choose(progress, wantsOfficial);
  if (toolchain.bin) process.env.PATH = `${toolchain.bin}:${process.env.PATH}`;
  if (toolchain.origin === "downloaded") await installPlugins(progress);
  if (toolchain.origin === "user") await installCachedPlugins(progress);
  return toolchain;
}
