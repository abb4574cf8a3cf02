import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import execa from "execa";
import type { Project } from "./project";

/** A process with all that it has started. */
function family(root: number) {
  const rows = [...execa.sync("ps", ["-eww", "-o", "pid=,ppid=,args="]).stdout.matchAll(/^ *(\d+) +(\d+) (.*)$/gm)];
  const all = rows.map(([, pid, parent, command]) => ({ pid: Number(pid), parent: Number(parent), command }));
  const below = (pid: number): typeof all =>
    all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...below(child.pid)]);
  return [...all.filter(({ pid }) => pid === root), ...below(root)];
}

/** Says whether there was such a process. */
export function killing(pattern: RegExp) {
  return (lab: number) =>
    family(lab).filter(({ pid, command }) => {
      try {
        return pattern.test(command) && process.kill(pid, "SIGKILL");
      } catch {
        return false;
      }
    }).length > 0;
}

/** A fault gets the process id of `lab`, and says whether it has struck. */
export type Fault = (lab: number) => unknown;

export const KILLS: Record<string, Fault> = {
  "Ctrl-C": (lab) => process.kill(-lab, "SIGINT"),
  "kill -9 Pulumi": killing(/^\S*pulumi (up|destroy) /),
  "kill -9 the plugins": killing(/pulumi-resource-/),
  "kill -9 everything": killing(/./),
};

/** Numbers from 0 to 1, the same ones for the same seed. */
export function seeded(seed: number) {
  return () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}

export interface Strike {
  fault: Fault;
  seconds?: number;
}

/**
 * Runs `lab up` or `lab destroy`. `choose` sees each step that starts, with its line, until it gives a strike.
 * The result names the steps that were under way when that hit.
 */
export async function disturb(
  project: Project,
  verb: string,
  choose: (step: string, line: string) => Strike | false | undefined,
) {
  const args = [verb, "--stack", project.stack, "--yes", "--skip-preview"];
  const child = project.attempt("scripts/lab", args, { detached: true });
  const underWay = new Set<string>();
  let striking: Promise<string[] | undefined> | undefined;
  createInterface({ input: child.all as NodeJS.ReadableStream }).on("line", (line) => {
    const [, type, step, state] = /^ *[+~-]+ +(\S+) lab-(\S+) \**(?:creat|updat|delet)(ing|ed)\b/.exec(line) ?? [];
    if (!step || /:(Infrastructure|Machine|Guest|Installer|ClusterAdmin)$|^pulumi:/.test(type)) return;
    if (state === "ed") return void underWay.delete(step);
    underWay.add(step);
    const strike = !striking && choose(step, line);
    if (!strike) return;
    striking = Promise.race([child, setTimeout((strike.seconds ?? 0) * 1000, undefined, { ref: false })]).then(
      async (ended) => {
        const steps = underWay.size ? [...underWay] : [`after ${step}`];
        return !ended && (await strike.fault(Number(child.pid))) ? steps : undefined;
      },
    );
  });
  const { exitCode, all = "" } = await child;
  return { passed: exitCode === 0, output: all, hit: await striking };
}

/** The private libvirtd, found among the processes of its own network namespace. */
export async function killLibvirtd(project: Project) {
  const { stdout } = await execa("pgrep", ["--ns", project.holder, "--nslist", "net", "-x", "libvirtd"]);
  return process.kill(parseInt(stdout), "SIGKILL");
}

/** `lab destroy` removes the private libvirtd only once that has no domain, network or pool. */
export async function assertDestroyLeavesNothing(project: Project, storagePath: string) {
  await project.lab("destroy", "--yes", "--skip-preview");
  const { deployment } = JSON.parse(await project.run("pulumi", "stack", "export"));
  const left = {
    hypervisor: existsSync(join(project.root, "home/hypervisor")),
    disks: existsSync(storagePath),
    guests: (await execa("pgrep", ["-f", `guest=okd-lab-${project.stack}-`], { reject: false })).stdout,
    scratch: readdirSync(tmpdir()).filter((name) => name.startsWith("okd-lab-")),
    state: [...(deployment.resources ?? []), ...(deployment.pending_operations ?? [])],
  };
  assert.deepEqual(left, { hypervisor: false, disks: false, guests: "", scratch: [], state: [] });
}
