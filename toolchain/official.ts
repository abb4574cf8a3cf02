/** Pulumi's own release and plugins, as artefacts. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { hasArtefact, obtain } from "../host/artefacts";
import { run } from "../host/run";
import type { Progress } from "../host/wait";
import { type Artefact, fileFrom } from "../plan/artefact";
import { PULUMI_VERSION } from "./built";

const GITHUB = "https://github.com/pulumi";

export const RELEASE = fileFrom(
  "Pulumi release",
  `${GITHUB}/pulumi/releases/download/v${PULUMI_VERSION}/pulumi-v${PULUMI_VERSION}-linux-${process.arch}.tar.gz`,
);

const PLUGINS = Object.entries({ kubernetes: "v3.30.2", command: "v1.2.1" }).map(([name, version]) => {
  const file = `pulumi-resource-${name}-${version}-linux-${process.arch.replace("x64", "amd64")}.tar.gz`;
  return {
    name,
    version,
    archive: fileFrom(`Pulumi ${name} plugin`, `${GITHUB}/pulumi-${name}/releases/download/${version}/${file}`),
  };
});

export const OFFICIAL_ARTEFACTS: Artefact[] = [RELEASE, ...PLUGINS.map(({ archive }) => archive)];

/** Pulumi would download them. Only a bundle, or its export, puts them into the cache. */
export async function installCachedPlugins(progress: Progress): Promise<void> {
  const home = process.env.PULUMI_HOME || join(homedir(), ".pulumi");
  for (const { name, version, archive } of PLUGINS) {
    if (!hasArtefact(archive) || existsSync(join(home, "plugins", `resource-${name}-${version}`))) continue;
    const args = ["plugin", "install", "resource", name, version, "--file", await obtain(archive, progress)];
    await run("pulumi", args, { env: { PULUMI_SKIP_UPDATE_CHECK: "true" } });
  }
}
