/** The release that labs must be able to upgrade from, and the lab that the tests build with it. */
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { PACKAGE_ROOT } from "../../common/paths";
import { copyCheckout, type Project } from "./project";

export const RELEASE = "91386a9";

export const RELEASED_CONFIG = {
  nodes: { master01: { role: "master", cpus: 2, memory: "3GiB" }, node01: {} },
  addons: { nfs: { volumes: 2 } },
};

const RELEASED_STATE = join(PACKAGE_ROOT, "test/fixtures/released/sandbox-state.json");

/** Puts that release's code, or today's, into the folder. Its stack files and npm packages stay. */
export async function installCode(folder: string, which: "released" | "today's") {
  mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(folder)) {
    if (!/^(node_modules|Pulumi\.sandbox\.yaml)$/.test(name)) rmSync(join(folder, name), { recursive: true });
  }
  if (which === "today's") return copyCheckout(folder, ["Pulumi.sandbox.yaml"]);
  const archive = join(folder, "release.tar");
  await execa("git", ["archive", "--output", archive, RELEASE], { cwd: PACKAGE_ROOT });
  // With today's date on the lock file, scripts/lab would install the packages again.
  await execa("tar", ["-xf", archive, "--skip-old-files", "-C", folder]);
  await execa("touch", ["--date=@0", join(folder, "package-lock.json")]);
  rmSync(archive);
}

/** Gives the project the passphrase of the recorded state. It guards only the keys of a lab that is long destroyed. */
export function useKnownPassphrase({ root }: Project) {
  mkdirSync(join(root, "home"), { recursive: true });
  writeFileSync(join(root, "home/passphrase"), "released");
}

/** Writes the project's state as it is stored, less the folders of this host. */
export async function recordState(project: Project) {
  const local = ["sourcePosition", "stackTrace", "plugins"];
  const state = JSON.parse(await project.run("pulumi", "stack", "export"));
  const text = JSON.stringify(state, (key, value) => (local.includes(key) ? undefined : value), 1);
  writeFileSync(RELEASED_STATE, `${text.replaceAll(project.root, "/ROOT")}\n`);
}

/** Puts the recorded state where that release kept it. */
export function layRecordedState({ root }: Project) {
  const { version, deployment } = JSON.parse(readFileSync(RELEASED_STATE, "utf8").replaceAll("/ROOT", root));
  const folder = join(root, "home/state/.pulumi");
  const checkpoint = { stack: "organization/okd-lab/sandbox", latest: deployment };
  mkdirSync(join(folder, "stacks/okd-lab"), { recursive: true });
  writeFileSync(join(folder, "meta.yaml"), "version: 1\n");
  writeFileSync(join(folder, "stacks/okd-lab/sandbox.json"), JSON.stringify({ version, checkpoint }));
}
