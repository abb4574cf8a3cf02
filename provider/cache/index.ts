import { existsSync } from "node:fs";
import { mkdir, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Artefact, type Build, entryName, userPath } from "../../common/artefact";
import { fileSum } from "../../common/checksums";
import { LabError } from "../../common/errors";
import { cachePath, withScratch } from "../../common/paths";
import { withVariables } from "../../common/shell";
import { findProgram } from "../host/programs";
import { endOfOutput, run, tryRun } from "../host/run";
import { type Progress, withProgress } from "../host/wait";
import { cached, hasEntry } from "./cache";
import { verify } from "./download";
import { downloadRecipe, obtainDownload } from "./downloaded";
import { type FileKind, kindMismatch } from "./kinds";

async function checkOut(url: string, commit: string, folder: string): Promise<void> {
  const git = (...args: string[]): Promise<string> =>
    run("git", args, { cwd: folder, env: { GIT_TERMINAL_PROMPT: "0" } });
  await git("init", "--quiet");
  await git("fetch", "--quiet", "--depth=1", url, commit);
  await git("-c", "core.autocrlf=false", "checkout", "--quiet", commit);
  await rm(join(folder, ".git"), { recursive: true });
}

export const CONDA_ADVICE =
  "come from conda-forge, which needs micromamba, mamba or conda on the PATH.\n" +
  "To get micromamba, see https://mamba.readthedocs.io, under Installation.";

export function findConda(): string | undefined {
  return ["micromamba", "mamba", "conda"].find(findProgram);
}

async function installConda(packages: string[], folder: string): Promise<void> {
  const conda = findConda();
  if (!conda) throw new LabError(`${packages.join(", ")} ${CONDA_ADVICE}`);
  await rm(folder, { recursive: true });
  await run(conda, ["create", "-y", "-p", folder, "--override-channels", "-c", "conda-forge", ...packages]);
}

async function writeFiles(files: Record<string, string>, folder: string): Promise<void> {
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  }
}

async function build(recipe: Build, folder: string, progress: Progress): Promise<void> {
  const variables = { ...recipe.variables, OUT: folder } as Record<string, string | string[]>;
  for (const [name, input] of Object.entries(recipe.needs ?? {})) variables[name] = await obtain(input, progress);
  // Beside the cache, since a build can need gigabytes and /tmp is often in memory.
  await withScratch(async (cwd) => {
    await writeFile(join(cwd, ".script"), withVariables(variables, recipe.script));
    const line = `Building the ${recipe.name} (usually ${recipe.takes}, once)`;
    const result = await withProgress(progress, line, () => tryRun("bash", [".script"], { cwd }));
    if (result.status !== 0) throw new LabError(`Could not build the ${recipe.name}:\n${endOfOutput(result)}`);
  }, cachePath());
}

export function artefactEntry(artefact: Artefact): string {
  return entryName(artefact.name, artefact.kind === "download" ? downloadRecipe(artefact) : artefact);
}

export function hasArtefact(artefact: Artefact): boolean {
  return hasEntry(artefactEntry(artefact));
}

/** The path of an artefact, fetched or built first unless the cache has it. A download must be of one of these kinds. */
export async function obtain(
  artefact: Artefact,
  progress: Progress,
  kinds: FileKind[] = ["disk", "archive"],
): Promise<string> {
  const { name } = artefact;
  const line = `Fetching the ${name} (usually under a minute, once)`;
  const fetching = (work: (folder: string) => Promise<void>): Promise<string> =>
    cached(name, artefact, (folder) => withProgress(progress, line, () => work(folder)));
  switch (artefact.kind) {
    case "local": {
      const path = userPath(artefact.path);
      if (!existsSync(path)) throw new LabError(`The ${name} is not at ${path}. Correct sources in the stack file.`);
      await verify(path, artefact.sha256, path);
      return path;
    }
    case "download":
      return obtainDownload(artefact, kinds, progress);
    case "git":
      return fetching((folder) => checkOut(artefact.url, artefact.commit, folder));
    case "conda":
      return fetching((folder) => installConda(artefact.packages, folder));
    case "files":
      return cached(name, artefact, (folder) => writeFiles(artefact.files, folder));
    case "build":
      return join(await cached(name, artefact, (folder) => build(artefact, folder, progress)), artefact.file ?? "");
  }
}

/** An artefact that is a folder, or a tar archive with one folder at its top. */
export async function obtainFolder(artefact: Artefact, progress: Progress): Promise<string> {
  const path = await obtain(artefact, progress, ["archive"]);
  const found = await stat(path);
  if (found.isDirectory()) return path;
  // Only we write to the cache, so there a file's size and time are enough.
  const recipe = artefact.kind === "local" ? fileSum(path) : [path, found.size, found.mtimeMs];
  return cached(`${artefact.name} unpacked`, recipe, async (folder) => {
    const flaw = artefact.kind === "local" && (await kindMismatch(path, ["archive"]));
    if (flaw) throw new LabError(`The ${artefact.name} at ${path} ${flaw}. Correct sources in the stack file.`);
    await run("tar", ["-xf", path, "-C", folder, "--strip-components=1", "--no-same-owner"]);
  });
}
