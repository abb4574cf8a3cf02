/** When each step of an `up` ran, from Pulumi's event log, which counts in whole seconds. */
import { z } from "zod";
import { identify, tokenOf } from "../../common/resources";
import { formatSeconds } from "../../provider/host/wait";
import { engineEvents } from "../engine-events";
import type { LabState } from "../state";

const LABELS = { [tokenOf("Domain")]: "vm", [tokenOf("Power")]: "boot" };

const stepSchema = z.object({
  name: z.string(),
  /** Missing for a step of the whole lab. */
  node: z.string().optional(),
  /** Seconds from the start of the `up`. */
  start: z.number(),
  end: z.number(),
  failed: z.boolean(),
  /** Whether the end of the `up` had to wait for this step. */
  critical: z.boolean(),
});
export const timelineSchema = z.object({ began: z.string(), steps: z.array(stepSchema) });

export type Step = z.infer<typeof stepSchema>;
export type Timeline = z.infer<typeof timelineSchema>;
type Span = Pick<Step, "start" | "end" | "failed">;

/** The steps that changed something, by URN. */
export function ranIn(log: string): Map<string, Span> {
  const ran = new Map<string, Span>();
  const replaced = new Set<string>();
  for (const { timestamp, resourcePreEvent, resOutputsEvent, resOpFailedEvent } of engineEvents(log)) {
    const event = resourcePreEvent ?? resOutputsEvent ?? resOpFailedEvent;
    if (!event || ("planning" in event && event.planning)) continue;
    const { op, urn, type } = event.metadata;
    const state = event.metadata.new ?? event.metadata.old;
    if (!/^(create|update|delete)/.test(op) || !state?.custom || type.startsWith("pulumi:providers:")) continue;
    if (op === "create-replacement") replaced.add(urn);
    // Pulumi deletes most originals at the very end of the run, long after their replacements were made.
    if (op === "delete-replaced" && replaced.has(urn) && !resOpFailedEvent) continue;
    ran.set(urn, { start: ran.get(urn)?.start ?? timestamp, end: timestamp, failed: !resOutputsEvent });
  }
  return ran;
}

/** From the step that ended last, back through what each waited for longest. Steps that did not run are looked through. */
function criticalPath(ran: Map<string, Span>, dependencies: Map<string, string[]>): Set<string> {
  const before = (urn: string): string[] => {
    const found = new Set(dependencies.get(urn));
    // The loop also visits what it adds to the set.
    for (const each of found) if (!ran.has(each)) dependencies.get(each)?.forEach((earlier) => found.add(earlier));
    return [...found];
  };
  const last = (urns: string[]): string | undefined =>
    [...ran]
      .filter(([urn]) => urns.includes(urn))
      .sort(([, a], [, b]) => a.end - b.end)
      .at(-1)?.[0];
  const path = new Set<string>();
  for (let urn = last([...ran.keys()]); urn && !path.has(urn); urn = last(before(urn))) path.add(urn);
  return path;
}

/** `nodes` are the names that a step's own name may hold. */
export function timelineOf(log: string, began: number, dependencies: LabState["needs"], nodes: string[]): Timeline {
  const ran = ranIn(log);
  const path = criticalPath(ran, new Map(dependencies));
  const since = (timestamp: number): number => Math.max(timestamp - Math.floor(began / 1000), 0);
  const longestFirst = nodes.toSorted((a, b) => b.length - a.length);
  const steps = [...ran].map(([urn, { start, end, failed }]): Step => {
    const { type, name } = identify(urn);
    const node = longestFirst.find((each) => `${name}-`.includes(`-${each}-`));
    const shortName = (node ? name.replace(`-${node}`, "") : name).replace(/^lab(-|$)/, "");
    return {
      name: LABELS[type] ?? shortName,
      node,
      start: since(start),
      end: since(end),
      failed,
      critical: path.has(urn),
    };
  });
  return { began: new Date(began).toISOString(), steps };
}

export function kindOf({ failed, critical }: Step): "failed" | "critical" | "other" {
  if (failed) return "failed";
  return critical ? "critical" : "other";
}

export function label({ name, node }: Step): string {
  return node ? `${node} ${name}` : name;
}

export function duration(seconds: number): string {
  return seconds < 60 ? `${seconds}s` : formatSeconds(seconds);
}

export function slowest({ steps }: Timeline): string {
  const few = steps.toSorted((a, b) => b.end - b.start - (a.end - a.start)).slice(0, 4);
  return few.map((step) => `${label(step)} ${duration(step.end - step.start)}`).join(", ");
}
