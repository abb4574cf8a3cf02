/** Fills a folder for OFFICIAL_PULUMI_DIR with Pulumi's released programs, each held to its published checksum. */
import { cp } from "node:fs/promises";
import { PLUGINS, RELEASE } from "../../cli/setup/official";
import { messageOf } from "../../common/errors";
import { obtain, obtainFolder } from "../../provider/cache";
import { run } from "../../provider/host/run";
import type { Progress } from "../../provider/host/wait";

export async function downloadPulumi(folder: string, say: Progress, release = RELEASE, plugins = PLUGINS) {
  await cp(await obtainFolder(release, say), folder, { recursive: true });
  for (const { name, archive } of plugins) {
    await run("tar", ["-xf", await obtain(archive, say), "-C", folder, "--no-same-owner", `pulumi-resource-${name}`]);
  }
}

if (require.main === module) {
  const [folder] = process.argv.slice(2);
  if (!folder) {
    console.error("usage: npx tsx test/support/download-pulumi.ts FOLDER");
    process.exit(2);
  }
  downloadPulumi(folder, console.error).catch((error) => {
    console.error(`error: ${messageOf(error)}`);
    process.exitCode = 1;
  });
}
