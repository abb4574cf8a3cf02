import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../provider/host/run";
import { commitAll, copyCheckout } from "../support/project";

/** What needs the npm registry: installs the package from a tarball and from git, and runs `init` with each. */
export async function installBothWays(scratch: string, say: (line: string) => void) {
  const source = join(scratch, "source");
  copyCheckout(source);
  await commitAll(source);
  const tarball = join(source, (await run("npm", ["pack", "--silent"], { cwd: source })).trim());
  const install = async ([way, spec]: [string, string]) => {
    say(`Installing the package from ${way}, and making a project with it (usually a minute)`);
    const cwd = join(scratch, way);
    mkdirSync(cwd);
    await run("npm", ["install", "--prefix", ".", "--ignore-scripts", "--no-audit", "--prefer-offline", spec], { cwd });
    // With addresses in the lock file, an offline `npm ci` needs none of npm's cached version lists, which may be stale.
    const env = { npm_config_omit_lockfile_registry_resolved: "false" };
    await run(join(cwd, "node_modules/.bin/okd-lab"), ["init", join(scratch, `lab-from-${way}`)], { cwd, env });
  };
  await Promise.all(Object.entries({ tarball, git: `git+file://${source}` }).map(install));
}
