/** Pulumi's own release and plugins, as artefacts. Each is held to its published checksum before it runs. */
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Artefact, RemoteFile } from "../../common/artefact";
import { fileSum } from "../../common/checksums";
import { LAB } from "../../common/command";
import { LabError } from "../../common/errors";
import { cachePath, withScratch } from "../../common/paths";
import { hasArtefact, obtain } from "../../provider/cache";
import { cached } from "../../provider/cache/cache";
import { sha256Of } from "../../provider/cache/download";
import { failedToday, rememberFailure } from "../../provider/cache/unreachable";
import { findProgram } from "../../provider/host/programs";
import { run } from "../../provider/host/run";
import { cancellation, type Progress } from "../../provider/host/wait";
import { pulumiHome } from "./backend";
import { PULUMI_VERSION } from "./built";

const GITHUB = "https://github.com/pulumi";

/** From Pulumi's own Homebrew formula: https://github.com/pulumi/homebrew-tap/commit/7dd5dff282f7752b30c85edb095233cc2c9e2b1f */
const RELEASE_SUMS = {
  x64: "a13732d8921f99d70b9ae270d79c3b575bb37707fce7486e64fef333afc11ae0",
  arm64: "c0287edf11cac0f0f77378b17b843ef6cb7f39252c9fcc1d2ba62145d6d96d58",
};

export const RELEASE: RemoteFile = {
  kind: "download",
  name: "Pulumi release",
  url: `${GITHUB}/pulumi/releases/download/v${PULUMI_VERSION}/pulumi-v${PULUMI_VERSION}-linux-${process.arch}.tar.gz`,
  // Pulumi has no release for another processor.
  published: { sha256: process.arch === "arm64" ? RELEASE_SUMS.arm64 : RELEASE_SUMS.x64 },
};

export interface Plugin {
  name: string;
  version: string;
  archive: RemoteFile;
}

/** A plugin whose release is in the folder at this URL. */
export function pluginAt(release: string, name: string, version: string): Plugin {
  const checksums: RemoteFile = {
    kind: "download",
    name: `checksum list of the Pulumi ${name} plugin`,
    url: `${release}/pulumi-${name}_${version}_checksums.txt`,
  };
  const archive: RemoteFile = {
    kind: "download",
    name: `Pulumi ${name} plugin`,
    url: `${release}/pulumi-resource-${name}-v${version}-linux-${process.arch.replace("x64", "amd64")}.tar.gz`,
    published: { list: checksums },
  };
  return { name, version, archive };
}

export const PLUGINS = Object.entries({ kubernetes: "3.30.2", command: "1.2.1" }).map(([name, version]) =>
  pluginAt(`${GITHUB}/pulumi-${name}/releases/download/v${version}`, name, version),
);

export const OFFICIAL_ARTEFACTS: Artefact[] = [RELEASE, ...PLUGINS.map(({ archive }) => archive)];

/** The plugin's program in Pulumi's home, if it has been installed to the end. */
function installedProgram({ name, version }: Plugin): string | undefined {
  const folder = join(pulumiHome({ env: {} }), "plugins", `resource-${name}-v${version}`);
  const program = join(folder, `pulumi-resource-${name}`);
  return existsSync(program) && !existsSync(`${folder}.partial`) ? program : undefined;
}

/** The checksum of the program in a plugin's archive, which is unpacked for that only once. */
async function programSum({ name }: Plugin, archive: string): Promise<string> {
  const folder = await cached(`Pulumi ${name} plugin checksum`, [archive, fileSum(archive)], async (made) => {
    const sum = await withScratch(async (scratch) => {
      await run("tar", ["-xf", archive, "-C", scratch, "--no-same-owner"]);
      return sha256Of(join(scratch, `pulumi-resource-${name}`));
    }, cachePath());
    await writeFile(join(made, "sha256"), sum);
  });
  return readFile(join(folder, "sha256"), "utf8");
}

/** A plugin that Pulumi has fetched by itself was never checked. Pulumi's home is the user's, so it is not replaced. */
async function checkInstalled(plugin: Plugin, program: string, progress: Progress): Promise<void> {
  const warn = (reason: string): void => progress(`warning: ${program} cannot be compared with its release. ${reason}`);
  if (failedToday(plugin.archive) && !hasArtefact(plugin.archive)) {
    return warn(`That could not be downloaded, and is tried again after a day, or by: ${LAB} setup`);
  }
  let archive: string;
  try {
    archive = await obtain(plugin.archive, progress);
  } catch (error) {
    if (!(error instanceof LabError) || cancellation.signal.aborted) throw error;
    await rememberFailure(plugin.archive);
    // A host with no internet must still be able to run and remove the labs that it has.
    return warn(error.message.split("\n")[0] ?? "");
  }
  if (fileSum(program) === (await programSum(plugin, archive))) return;
  throw new LabError(
    `${program} is not the program that Pulumi has published as version ${plugin.version}, so it is not run.\n` +
      `Delete the folder ${dirname(program)}, and install a checked copy with: ${LAB} setup`,
  );
}

async function install(plugin: Plugin, progress: Progress): Promise<void> {
  const file = await obtain(plugin.archive, progress);
  // Without --exact, Pulumi skips the install if it has a later version, and then fetches this one all the same.
  const args = ["plugin", "install", "resource", plugin.name, `v${plugin.version}`, "--exact", "--file", file];
  await run("pulumi", args, { env: { PULUMI_SKIP_UPDATE_CHECK: "true" } });
}

/** Installs the plugins that are missing, and checks the others. Pulumi would fetch one itself, and check nothing. */
export async function installPlugins(progress: Progress, plugins: Plugin[] = PLUGINS): Promise<void> {
  for (const plugin of plugins) {
    const program = installedProgram(plugin);
    if (program) await checkInstalled(plugin, program, progress);
    else await install(plugin, progress);
  }
}

/** Installs only the missing plugins that the cache has, as after a bundle's import. It downloads no plugin. */
export async function installCachedPlugins(progress: Progress, plugins: Plugin[] = PLUGINS): Promise<void> {
  for (const plugin of plugins) {
    if (!installedProgram(plugin) && hasArtefact(plugin.archive)) await install(plugin, progress);
  }
}

/** Pulumi prefers a plugin on the PATH to an installed one, whatever its version. */
export function warnOfPluginsOnPath(progress: Progress): void {
  if (/^(1|true)$/i.test(process.env.PULUMI_IGNORE_AMBIENT_PLUGINS ?? "")) return;
  for (const { name, version } of PLUGINS) {
    const program = findProgram(`pulumi-resource-${name}`);
    if (!program) continue;
    progress(
      `warning: Pulumi will run ${program} in place of its ${name} plugin ${version}, and that file is not checked. ` +
        "Take it off the PATH, or set PULUMI_IGNORE_AMBIENT_PLUGINS=true.",
    );
  }
}
