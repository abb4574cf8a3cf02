import { closest, distance } from "fastest-levenshtein";
import type { z } from "zod";
import type { Problem } from "../../common/errors";
import { isMap, type Path, valueAt } from "../../common/leaves";
import { inVariable, isShareable } from "./harmless";
import { type Config, type RawConfig, schema } from "./schema";

/** A key with nothing after it counts as left out; a node or a user with nothing after it has the defaults. */
function withoutBlanks(value: unknown, path: string[] = []): unknown {
  const isInventory = /^install\.(variables|expressions)$/.test(path.join(".")) || inVariable(path).length > 0;
  if (!isMap(value) || isInventory) return structuredClone(value);
  const entries = Object.entries(value)
    .map(([key, child]) => [key, child ?? (/^(nodes|users)$/.test(path.join(".")) ? {} : undefined)] as const)
    .filter(([, child]) => child !== undefined);
  return Object.fromEntries(entries.map(([key, child]) => [key, withoutBlanks(child, [...path, key])]));
}

function unknownKey(path: Path, key: string, known: string[]): Problem {
  const [outer = "", inner] = key.split(".");
  if (inner && known.includes(outer)) {
    return { key: [...path, key].join("."), message: `must be nested, as in ${outer}: {${inner}: ...}` };
  }
  const nearest = closest(key, known);
  const near = distance(key.toLowerCase(), nearest.toLowerCase()) <= Math.max(2, key.length / 2);
  const advice = near ? `Did you mean ${nearest}?` : `Remove it; the settings here are ${known.join(", ")}.`;
  return { key: [...path, key].join("."), message: `is not a setting. ${advice}` };
}

/** The problems that one of zod's issues stands for, each with the path of its value. */
function problemsOfIssue(issue: z.core.$ZodIssue, input: unknown): { path: Path; problem: Problem }[] {
  const { path, message } = issue;
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => ({ path: [...path, key], problem: unknownKey(path, key, message.split(", ")) }));
  }
  const value = valueAt(input, path);
  const shown = isShareable(path, value) ? `is ${JSON.stringify(value ?? null).slice(0, 80)}, but ` : "";
  return [{ path, problem: { key: path.join("."), message: `${shown}${message}.` } }];
}

/** Reads what can be read. Faulty values fall back to their defaults, so that later checks can run too. */
export function parseConfig(raw: RawConfig): { config: Config; problems: Problem[] } {
  const input = withoutBlanks(raw);
  const parsed = schema.safeParse(input);
  const found = (parsed.error?.issues ?? []).flatMap((issue) => problemsOfIssue(issue, input));
  for (const { path } of found.toReversed()) {
    const parent = valueAt(input, path.slice(0, -1));
    if (Array.isArray(parent)) parent.splice(Number(path.at(-1)), 1);
    else Reflect.deleteProperty(parent as object, path.at(-1) ?? "");
  }
  return { config: parsed.data ?? schema.parse(input), problems: found.map(({ problem }) => problem) };
}
