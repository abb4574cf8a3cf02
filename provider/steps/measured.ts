/** How long each kind of step has taken on this host, in its last few runs. */
import { z } from "zod";
import { readJson, writeJson } from "../../common/json";
import { homePath } from "../../common/paths";
import { formatSeconds } from "../host/wait";

const KEPT = 5;

/** Nobody takes a step that is quicker than this for stuck. */
export const LONG_SECONDS = 10;

const schema = z.record(z.string(), z.array(z.number().int().nonnegative()));

function path(): string {
  return homePath("step-times.json");
}

/** A file that is damaged counts as empty, and the next step replaces it. */
function readAll(): z.infer<typeof schema> {
  return schema.safeParse(readJson(path())).data ?? {};
}

export function recordTime(kind: string, seconds: number): void {
  const all = readAll();
  writeJson(path(), { ...all, [kind]: [...(all[kind] ?? []), Math.round(seconds)].slice(-KEPT) });
}

/** In words. `published` counts only until this host has a time of its own. It is undefined for a quick step. */
export function usualTime(kind: string, published?: string): string | undefined {
  const times = readAll()[kind] ?? [];
  if (!times.length) return published && `usually ${published}`;
  const [least, most] = [Math.min(...times), Math.max(...times)];
  if (most < LONG_SECONDS) return undefined;
  if (times.length === 1) return `${formatSeconds(most)} last time`;
  return `usually ${[...new Set([least, most])].map(formatSeconds).join(" to ")} here`;
}
