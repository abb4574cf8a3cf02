import { existsSync } from "node:fs";
import { join } from "node:path";
import { cachePath } from "../host/paths";
import { findProgram } from "../host/run";
import type { Progress } from "../host/wait";
import { messageOf } from "../plan/errors";
import { builtPulumi, isBuilt, PULUMI_VERSION } from "./built";

export interface Toolchain {
  origin: "user" | "downloaded" | "built";
  /** A folder to put first on the PATH. */
  bin?: string;
  env: Record<string, string>;
}

/** The official CLI, which then fetches its own plugins. Undefined if it cannot be had. */
async function download(root: string, progress: Progress): Promise<string | undefined> {
  progress(`Downloading Pulumi ${PULUMI_VERSION} (usually under a minute, once)`);
  const [{ PulumiCommand }, { SemVer }] = await Promise.all([
    import("@pulumi/pulumi/automation/index.js"),
    import("semver"),
  ]);
  try {
    await PulumiCommand.install({ version: new SemVer(PULUMI_VERSION), root });
    return join(root, "bin");
  } catch (error) {
    progress(`That failed (${messageOf(error).split("\n")[0]}), so it is built from source instead.`);
    return undefined;
  }
}

/** The user's own Pulumi, else the official download, else a build. `OKD_LAB_TOOLCHAIN=build` goes straight to that. */
async function choose(progress: Progress): Promise<Toolchain> {
  // Type-checking the program would double the time of a preview.
  const quick = { PULUMI_SKIP_UPDATE_CHECK: "true", PULUMI_NODEJS_TRANSPILE_ONLY: "true" };
  if (process.env.OKD_LAB_TOOLCHAIN !== "build") {
    const found = findProgram("pulumi");
    if (found && !found.startsWith(cachePath())) return { origin: "user", env: {} };
    const root = cachePath(`pulumi-${PULUMI_VERSION}`);
    if (existsSync(join(root, "bin/pulumi"))) return { origin: "downloaded", bin: join(root, "bin"), env: quick };
    const bin = isBuilt() ? undefined : await download(root, progress);
    if (bin) return { origin: "downloaded", bin, env: quick };
  }
  const { bin, env } = await builtPulumi(progress);
  return { origin: "built", bin, env: { ...quick, ...env } };
}

/** After this, `pulumi` is on this process's PATH. */
export async function ensureToolchain(progress: Progress): Promise<Toolchain> {
  const toolchain = await choose(progress);
  if (toolchain.bin) process.env.PATH = `${toolchain.bin}:${process.env.PATH}`;
  return toolchain;
}
