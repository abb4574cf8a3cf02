/** The part of the README's first command that needs the network, run by an ordinary user with an empty cache. */
import { chmodSync, copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../common/paths";
import { findProgram } from "../../provider/host/programs";
import { run } from "../../provider/host/run";
import { copyBuiltPulumi } from "../support/built-pulumi";
import { copyCheckout } from "../support/project";

export const AS_USER = join(__dirname, "as-user.sh");

export async function setUpAsUser(folder: string) {
  const home = join(folder, "home");
  copyCheckout(join(home, "okd-lab"));
  await run("cp", ["-rH", join(PACKAGE_ROOT, "node_modules"), join(home, "okd-lab")]);
  // In place of the official download. Guest and container images are the user's to build.
  await copyBuiltPulumi(join(home, ".cache/okd-lab"));
  // Root may keep these where no one else can reach them.
  mkdirSync(join(folder, "bin"));
  for (const name of ["node", "micromamba"]) copyFileSync(findProgram(name) ?? name, join(folder, "bin", name));
  await run("chown", ["-R", "23456:23456", home]);
  chmodSync(home, 0o700);
  chmodSync(folder, 0o711);
  await run(AS_USER, [folder, "scripts/lab", "setup", "--stack", "sandbox"], { interactive: true });
}
