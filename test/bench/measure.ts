import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Project } from "../support/project";

export async function seconds(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export function median(figures: number[]) {
  const sorted = figures.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** From `began` until the last of the three nodes became Ready, as the cluster itself has noted it. */
export async function untilReady(project: Project, kubeconfig: string, began: number) {
  const { items } = JSON.parse(await project.run("kubectl", "--kubeconfig", kubeconfig, "get", "nodes", "-o", "json"));
  const conditions: Record<string, string>[] = items.flatMap(
    (node: { status: { conditions: [] } }) => node.status.conditions,
  );
  const ready = conditions.filter(({ type, status }) => type === "Ready" && status === "True");
  assert.equal(ready.length, 3);
  return (Math.max(...ready.map(({ lastTransitionTime }) => Date.parse(lastTransitionTime))) - began) / 1000;
}

/** Of a process and all that it has started. Pages that they share count once. */
function memoryMiB(pid: string): number {
  try {
    const own = Number(/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1]) / 1024;
    const tasks = readdirSync(`/proc/${pid}/task`);
    const children = tasks.flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? [],
    );
    return children.reduce((sum, child) => sum + memoryMiB(child), own || 0);
  } catch {
    return 0;
  }
}

/** Runs a command, and gives its time, the times of the lines that match, and with `sampled` its highest memory. */
export async function timed(project: Project, [program, ...args]: string[], { lines = /$^/, sampled = false } = {}) {
  const start = performance.now();
  const now = () => (performance.now() - start) / 1000;
  const child = project.attempt(program, args);
  const [seen, samples] = [[] as number[], [0]];
  createInterface({ input: child.all as NodeJS.ReadableStream }).on(
    "line",
    (line) => lines.test(line) && seen.push(now()),
  );
  const sampler = setInterval(() => sampled && samples.push(memoryMiB(String(child.pid))), 200);
  const { exitCode, all } = await child.finally(() => clearInterval(sampler));
  assert.equal(exitCode, 0, `${program} ${args.join(" ")}\n${all}`);
  return { total: now(), seen, mib: Math.max(...samples), said: all ?? "" };
}
