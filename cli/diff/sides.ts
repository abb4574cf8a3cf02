/** Throwaway copies of the project at a git ref and in the working tree. Neither git's index nor a file is touched. */
import { cpSync, existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { UsageError } from "../../common/errors";
import { findUp } from "../../common/paths";
import { endOfOutput, run, tryRun } from "../../provider/host/run";
import type { Progress } from "../../provider/host/wait";
import { stackFileIn, stacksIn } from "../project";

/** The project's folder in the copy of the ref, and in the copy of the working tree. */
export type Sides = Record<"base" | "head", string>;

async function commitOf(ref: string): Promise<string> {
  const shallow = await tryRun("git", ["rev-parse", "--is-shallow-repository"]);
  if (shallow.status !== 0) throw new UsageError(`diff needs the project to be in git: ${endOfOutput(shallow)}`);
  const found = await tryRun("git", ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]);
  if (found.status === 0) return found.stdout.trim();
  throw new UsageError(
    shallow.stdout.trim() === "true"
      ? `This clone is shallow and does not have ${ref}. Fetch it (git fetch --unshallow), or raise fetch-depth in the workflow.`
      : `git knows no commit ${ref}. Name a branch, a tag or a commit, such as origin/main, and fetch it if need be.`,
  );
}

/** The ref gets its own packages where they differ, since another release of okd-lab is a change too. */
async function providePackages(sides: Sides, progress: Progress): Promise<void> {
  const installed = findUp(process.cwd(), "node_modules");
  if (!installed) throw new UsageError("The project's packages are not installed. Run: npm ci");
  const lock = (side: string): string | undefined =>
    existsSync(join(side, "package-lock.json")) ? readFileSync(join(side, "package-lock.json"), "utf8") : undefined;
  for (const side of Object.values(sides)) {
    if (!existsSync(side) || existsSync(join(side, "node_modules"))) continue;
    if (lock(side) === undefined || lock(side) === lock(sides.head)) {
      symlinkSync(join(installed, "node_modules"), join(side, "node_modules"));
    } else {
      progress("Installing the ref's own npm packages (usually 30 seconds)");
      await run("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"], { cwd: side });
    }
  }
}

/** Both sides get the working tree's copy of the files under these paths that git ignores, such as a manifest with a Secret. */
export async function shareIgnored(sides: Sides, paths: string[]): Promise<void> {
  for (const path of paths.filter((each) => !/^[/~]/.test(each))) {
    const ignored = ["--others", "--ignored", "--exclude-standard"];
    const listed = await tryRun("git", ["--literal-pathspecs", "ls-files", "-z", ...ignored, "--", path]);
    if (listed.status !== 0) throw new UsageError(`${path} is outside the repository. Give it as an absolute path.`);
    for (const file of listed.stdout.split("\0").filter(Boolean)) {
      for (const side of Object.values(sides).filter((each) => existsSync(each))) {
        const copy = join(side, file);
        // A folder on the way may be a link to one of the user's own, which must not be written through.
        const nearest = findUp(dirname(copy), ".") ?? side;
        const isDirect = realpathSync(nearest) === join(realpathSync(side), relative(side, nearest));
        if (isDirect && !existsSync(copy)) cpSync(file, copy, { dereference: true });
      }
    }
  }
}

export async function copySides(ref: string, scratch: string, progress: Progress): Promise<Sides> {
  const commit = await commitOf(ref);
  const location = await run("git", ["rev-parse", "--show-toplevel", "--show-prefix"]);
  const [cwd = "", inRepository = ""] = location.split("\n");

  const env = { GIT_INDEX_FILE: join(scratch, "index") };
  await run("git", ["read-tree", commit], { cwd, env });
  await run("git", ["checkout-index", "--all", `--prefix=${scratch}/base/`], { cwd, env });

  const trackedAndNew = ["--cached", "--others", "--exclude-standard", "-x", "node_modules"];
  const listed = await run("git", ["ls-files", "-z", ...trackedAndNew], { cwd });
  for (const file of listed.split("\0")) {
    if (lstatSync(join(cwd, file), { throwIfNoEntry: false })?.isDirectory() !== false) continue;
    cpSync(join(cwd, file), join(scratch, "head", file), { verbatimSymlinks: true });
  }

  const sides = { base: join(scratch, "base", inRepository), head: join(scratch, "head", inRepository) };
  // A stack file is copied even if git ignores it, and a link to one is followed.
  mkdirSync(sides.head, { recursive: true });
  for (const file of stacksIn(".").map((stack) => stackFileIn(".", stack))) {
    rmSync(join(sides.head, file), { force: true });
    cpSync(file, join(sides.head, file), { dereference: true });
  }
  if (existsSync(sides.base) && !realpathSync(sides.base).startsWith(realpathSync(scratch))) {
    throw new UsageError(`At ${ref} the project's folder is a link out of the repository. Compare with another ref.`);
  }
  await providePackages(sides, progress);
  return sides;
}
