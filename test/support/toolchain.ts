/**
 * The Pulumi that the tests run: the one that the lab builds, unless OFFICIAL_PULUMI_DIR names a folder with `pulumi`,
 * its language host and both plugins. The lab then sees a user's own Pulumi on the PATH, with the plugins installed.
 */
import { existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { ensureToolchain } from "../../cli/setup";
import { PLUGINS } from "../../cli/setup/official";

const PROGRAMS = ["pulumi", "pulumi-language-nodejs", ...PLUGINS.map(({ name }) => `pulumi-resource-${name}`)];

export const officialPulumi = process.env.OFFICIAL_PULUMI_DIR ? resolve(process.env.OFFICIAL_PULUMI_DIR) : undefined;

/** With the official Pulumi, gives it a new home under this folder. The built one has its home in the lab's own. */
export function pulumiVariables(root: string): Record<string, string> {
  if (!officialPulumi) return {};
  const home = join(root, "pulumi-home");
  for (const { name, version } of PLUGINS) {
    const folder = join(home, `plugins/resource-${name}-v${version}`);
    mkdirSync(folder, { recursive: true });
    symlinkSync(join(officialPulumi, `pulumi-resource-${name}`), join(folder, `pulumi-resource-${name}`));
  }
  return { PULUMI_HOME: home };
}

/** Each process does this for itself, since isolated.sh takes PULUMI_HOME away. */
function useOfficialPulumi(folder: string) {
  const missing = PROGRAMS.filter((program) => !existsSync(join(folder, program)));
  if (missing.length) {
    console.error(`error: OFFICIAL_PULUMI_DIR is ${folder}, which lacks ${missing.join(", ")}.`);
    console.error("Fill a folder with: npx tsx test/support/download-pulumi.ts FOLDER");
    process.exit(2);
  }
  const root = mkdtempSync(join(tmpdir(), "official-pulumi-"));
  process.on("exit", () => rmSync(root, { recursive: true, force: true }));
  // Only the CLI goes on the PATH, where Pulumi would prefer the plugins to the installed ones.
  mkdirSync(join(root, "bin"));
  symlinkSync(join(folder, "pulumi"), join(root, "bin/pulumi"));
  delete process.env.OKD_LAB_TOOLCHAIN;
  Object.assign(process.env, pulumiVariables(root), {
    OFFICIAL_PULUMI_DIR: folder,
    PATH: `${join(root, "bin")}:${process.env.PATH}`,
  });
}

if (officialPulumi) useOfficialPulumi(officialPulumi);
else process.env.OKD_LAB_TOOLCHAIN = "build";

/** Gets it while there is a network. The tiers find it through the environment that this leaves. */
export async function setUpToolchain(say: (message: string) => void) {
  await ensureToolchain(say);
}

/** A test of the built Pulumi itself. */
export function itWithBuiltPulumi(title: string, test: () => Promise<void>) {
  if (officialPulumi) it.skip(`${title} (skipped: OFFICIAL_PULUMI_DIR is set, so Pulumi is not built)`, test);
  else it(title, test);
}

/** A test of what only the official programs do. */
export function itWithOfficialPulumi(title: string, test: () => Promise<void>) {
  if (officialPulumi) it(title, test);
  else it.skip(`${title} (skipped: OFFICIAL_PULUMI_DIR is not set)`, test);
}
