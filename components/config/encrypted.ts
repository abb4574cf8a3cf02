/** A stack file that is read without Pulumi has a placeholder for each encrypted value. The checks get a stand-in for it. */
import { digest } from "../../common/digest";
import type { Problem } from "../../common/errors";
import { type Leaf, leavesOf, mapLeaves } from "../../common/leaves";
import { inVariable, isShareable } from "./harmless";
import { type RawConfig, schema } from "./schema";

export function isPlaceholder(value: unknown): value is string {
  return typeof value === "string" && /^\[secret \w+\]$/.test(value);
}

export function placeholdersIn(config: unknown): Leaf[] {
  return leavesOf(config).filter(({ value }) => isPlaceholder(value));
}

/** One stand-in for each kind of free text in the schema. Each changes with the ciphertext, and names no real host. */
function candidates({ path, value }: Leaf): string[] {
  const host = `encrypted-${digest(value, 8)}.invalid`;
  // Any text passes for a local path, but what people encrypt is a URL.
  const first = path[0] === "sources" ? `https://${host}` : String(value);
  return [first, host, `https://${host}`, `/${host}`, `qemu+ssh://${host}/system`, digest(value, 64)];
}

interface StandIns {
  /** The config with a stand-in for each placeholder that can have one. */
  raw: RawConfig;
  /** The stand-ins by their placeholders, where a placeholder will not do itself. */
  chosen: Map<string, string>;
  /** Numbers, addresses and choices, which no text can stand for. They count as left out. */
  unread: Leaf[];
  /** A warning for each unread value. */
  notes: Problem[];
  /** Keeps the problems that the real values would have too. */
  judge(problems: Problem[]): Problem[];
}

function keyOf({ path }: { path: Leaf["path"] }): string {
  return path.join(".");
}

/** Whether a problem with this key is about this value. Some lists are read, and rejected, as a whole. */
function concerns(key: string, leaf: Leaf): boolean {
  const inList = typeof leaf.path.at(-1) === "number";
  return key === keyOf(leaf) || (inList && key === leaf.path.slice(0, -1).join("."));
}

export function withStandIns(given: RawConfig): StandIns {
  const encrypted = placeholdersIn(given);
  const byKey = new Map<string, string | undefined>();
  const filled = (): RawConfig => mapLeaves(given, (leaf) => byKey.get(keyOf(leaf)) ?? leaf.value) as RawConfig;

  let unread = encrypted;
  for (let round = 0; unread.some((leaf) => candidates(leaf)[round]); round++) {
    for (const leaf of unread) byKey.set(keyOf(leaf), candidates(leaf)[round]);
    const refused = (schema.safeParse(filled()).error?.issues ?? []).map(keyOf);
    unread = unread.filter((leaf) => refused.some((key) => concerns(key, leaf)));
  }
  for (const leaf of unread) byKey.delete(keyOf(leaf));

  // The variables whose values we check, such as the pod range, are among the shareable ones.
  const unchecked = encrypted.filter(({ path, value }) => inVariable(path).length && isShareable(path, value));
  const standIns = encrypted.map((leaf) => [String(leaf.value), String(byKey.get(keyOf(leaf)) ?? leaf.value)] as const);
  const notes = unread.map((leaf) => ({
    key: keyOf(leaf),
    message: "is encrypted, so it counts here as left out. Commands that run Pulumi read its real value.",
  }));
  return {
    raw: encrypted.length ? filled() : given,
    chosen: new Map(standIns.filter(([placeholder, standIn]) => standIn !== placeholder)),
    unread,
    notes,
    judge(problems) {
      const left = problems.filter(({ key }) => ![...unread, ...unchecked].some((leaf) => concerns(key, leaf)));
      // A value that counts as left out may be the cause of the others.
      return left.length ? [...left, ...notes] : [];
    },
  };
}
