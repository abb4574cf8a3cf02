/** Pulumi and its plugins built as Go modules, for a host that reaches only package registries. */
import { mkdir, readlink, rename, symlink } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Build } from "../../common/artefact";
import { homePath } from "../../common/paths";
import { readFolder, readText } from "../../components/distributions/files";
import { hasArtefact, obtain } from "../../provider/cache";
import { findProgram } from "../../provider/host/programs";
import type { Progress } from "../../provider/host/wait";

export const PULUMI_VERSION = "3.248.0";

function goBuild(name: string, takes: string, builds: string[]): Build {
  const recipe = (compiler: Build["needs"]): Build => ({
    kind: "build",
    name,
    takes,
    script: readText(__dirname, "build.sh"),
    variables: { BUILDS: builds, VERSION: PULUMI_VERSION },
    needs: {
      MODULES: { kind: "files", name: "Go modules", files: readFolder(__dirname, "go") },
      ...compiler,
    },
  });
  const withHostsGo = recipe({});
  const withFetchedGo = recipe({ GO_PREFIX: { kind: "conda", name: "Go compiler", packages: ["go-nocgo>=1.26"] } });
  // A bundle may have come from a host with the other compiler.
  return [withHostsGo, withFetchedGo].find(hasArtefact) ?? (findProgram("go") ? withHostsGo : withFetchedGo);
}

const cli = (): Build =>
  goBuild("Pulumi CLI", "5 minutes", [
    "pulumi pulumi github.com/pulumi/pulumi/pkg/v3/cmd/pulumi",
    "language pulumi-language-nodejs github.com/pulumi/pulumi/sdk/v3/nodejs/cmd/pulumi-language-nodejs",
  ]);

const plugin = (): Build =>
  goBuild("Pulumi Kubernetes plugin", "6 minutes", ["kubernetes pulumi-resource-kubernetes ."]);

export function isBuilt(): boolean {
  return hasArtefact(cli());
}

export function builtArtefacts(): Build[] {
  return [cli(), plugin()];
}

/** Every run checks the link, since the checkout may have moved. */
async function linkPlugin(home: string, name: string, program: string): Promise<void> {
  const folder = join(home, "plugins", `resource-${name}`);
  const link = join(folder, basename(program));
  await mkdir(folder, { recursive: true });
  if ((await readlink(link).catch(() => "")) === program) return;
  // In one step, since another run may be starting the plugin.
  await symlink(program, `${link}.${process.pid}`);
  await rename(`${link}.${process.pid}`, link);
}

/** The folder of the CLI, and the variables under which it finds the plugins. */
export async function builtPulumi(progress: Progress): Promise<{ bin: string; env: Record<string, string> }> {
  const bin = await obtain(cli(), progress);
  // Never the user's own home: this plugin is a version 4 that answers for 3.30.2, and it refuses OKD.
  const home = homePath("pulumi");
  await linkPlugin(home, "kubernetes-v3.30.2", join(await obtain(plugin(), progress), "pulumi-resource-kubernetes"));
  await linkPlugin(home, "command-v1.2.1", join(__dirname, "command/pulumi-resource-command"));
  return {
    bin,
    env: {
      PULUMI_HOME: home,
      PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
      // The program compares the two, to learn whether it runs with these plugins.
      OKD_LAB_BUILT_PULUMI_HOME: home,
    },
  };
}
