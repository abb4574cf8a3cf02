/** When each step of an `up` ran, from Pulumi's event log, which counts in whole seconds. */
import { identify } from "../../provider/provider";
import type { LabState } from "../state";

export interface Step {
  name: string;
  /** Missing for a step of the whole lab. */
  node?: string;
  /** Seconds from the start of the `up`. */
  start: number;
  end: number;
  failed: boolean;
  /** Whether the end of the `up` had to wait for it. */
  critical: boolean;
}

export interface Timeline {
  began: string;
  steps: Step[];
}

interface Metadata {
  op: string;
  urn: string;
  new?: { custom?: boolean };
  old?: { custom?: boolean };
}

interface EngineEvent {
  timestamp: number;
  resourcePreEvent?: { metadata: Metadata; planning?: boolean };
  resOutputsEvent?: { metadata: Metadata; planning?: boolean };
  resOpFailedEvent?: { metadata: Metadata };
}

type Ran = Pick<Step, "start" | "end" | "failed">;

/** The steps that changed something, by URN. */
export function ranIn(log: string): Map<string, Ran> {
  const ran = new Map<string, Ran>();
  const replaced = new Set<string>();
  const events = log
    .split("\n")
    .filter((line) => /"res\w+Event".*\}$/.test(line))
    .map((line) => JSON.parse(line) as EngineEvent);
  for (const { timestamp, resourcePreEvent: begun, resOutputsEvent: done, resOpFailedEvent: failed } of events) {
    const { metadata, planning } = (begun ?? done ?? failed) as { metadata: Metadata; planning?: boolean };
    const { op, urn } = metadata;
    if (
      planning ||
      !/^(create|update|delete)/.test(op) ||
      !(metadata.new ?? metadata.old)?.custom ||
      urn.includes("pulumi:providers:")
    )
      continue;
    if (op === "create-replacement") replaced.add(urn);
    // Pulumi deletes most originals at the very end of the run, long after their replacements were made.
    if (op === "delete-replaced" && replaced.has(urn) && !failed) continue;
    ran.set(urn, { start: ran.get(urn)?.start ?? timestamp, end: timestamp, failed: !done });
  }
  return ran;
}

/** From the step that ended last, back through what each waited for longest. Steps that did not run are looked through. */
function criticalPath(ran: Map<string, Ran>, needs: Map<string, string[]>): Set<string> {
  const before = (urn: string, seen = new Set<string>()): string[] =>
    (needs.get(urn) ?? []).flatMap((needed) =>
      seen.has(needed) ? [] : seen.add(needed) && ran.has(needed) ? [needed] : before(needed, seen),
    );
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
export function timelineOf(log: string, began: number, needs: LabState["needs"], nodes: string[]): Timeline {
  const ran = ranIn(log);
  const path = criticalPath(ran, new Map(needs));
  const since = (timestamp: number): number => Math.max(timestamp - Math.floor(began / 1000), 0);
  const longestFirst = nodes.toSorted((a, b) => b.length - a.length);
  const steps = [...ran].map(([urn, { start, end, failed }]): Step => {
    const { type, name } = identify(urn);
    const node = longestFirst.find((each) => `${name}-`.includes(`-${each}-`));
    const own = (node ? name.replace(`-${node}`, "") : name).replace(/^lab(-|$)/, "");
    return {
      name: type.endsWith(":Domain") ? "boot" : own,
      node,
      start: since(start),
      end: since(end),
      failed,
      critical: path.has(urn),
    };
  });
  return { began: new Date(began).toISOString(), steps };
}

export function label({ name, node }: Step): string {
  return node ? `${node} ${name}` : name;
}

export function duration(seconds: number): string {
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m${String(seconds % 60).padStart(2, "0")}s`;
}

export function slowest({ steps }: Timeline): string {
  const few = steps.toSorted((a, b) => b.end - b.start - (a.end - a.start)).slice(0, 4);
  return few.map((step) => `${label(step)} ${duration(step.end - step.start)}`).join(", ");
}
