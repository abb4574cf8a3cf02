/** The state folder that we keep for a user who has no backend, as far as it can be read without Pulumi. */
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { LabError } from "../../common/errors";
import { parseJson } from "../../common/json";
import { homePath } from "../../common/paths";

export interface StackName {
  project: string;
  /** Without its organization. */
  stack: string;
}

/** Pulumi cannot open a stack of our state folder. `list --remove` can still remove its lab. */
export class UnreadableState extends LabError {}

export function localUrl(): string {
  return `file://${homePath("state")}`;
}

/** Where a `file://` backend keeps a stack. Pulumi keeps the version before it beside that, as `.bak`. */
export function stateFile({ project, stack }: StackName, root: string = homePath("state")): string {
  return join(root, ".pulumi/stacks", project, `${stack}.json`);
}

export function localStacks(): StackName[] {
  const folder = homePath("state/.pulumi/stacks");
  const paths = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  return paths.sort().flatMap((path) => {
    const [, project, stack] = /^([^/]+)\/([^/]+)\.json$/.exec(path) ?? [];
    return project && stack ? [{ project, stack }] : [];
  });
}

export function contentOf(file: string): "missing" | "damaged" | "empty" | "resources" {
  if (!existsSync(file)) return "missing";
  const state = parseJson<{ checkpoint?: { latest?: { resources?: unknown[] } } }>(readFileSync(file, "utf8"));
  if (!state?.checkpoint) return "damaged";
  return state.checkpoint.latest?.resources?.length ? "resources" : "empty";
}

/** A damaged state counts, since nobody can tell what it held. */
export function mayHoldLab(name: StackName): boolean {
  return ["resources", "damaged"].includes(contentOf(stateFile(name)));
}

/** The text of the stack's state. What a damaged one has lost may still be in its backup, so that is added. */
function stateText(name: StackName): string {
  const file = stateFile(name);
  const files = contentOf(file) === "damaged" ? [file, `${file}.bak`] : [file];
  return files.map((each) => (existsSync(each) ? readFileSync(each, "utf8") : "")).join("\n");
}

export function stateMentions(name: StackName, text: string): boolean {
  return stateText(name).includes(text);
}

/** The hypervisors that the state names. It need be neither whole nor decrypted. */
export function hypervisorsIn(name: StackName): string[] {
  const found = stateText(name).match(/(?<="uri": ?)"qemu[^"\n]*"/g) ?? [];
  return [...new Set(found)].map((quoted) => JSON.parse(quoted) as string);
}

/** Takes a stack out of the state folder, so that its name can be used again. Gives the folder that now has its files. */
export function setAside(name: StackName): string {
  const file = stateFile(name);
  const folder = homePath("unreadable", name.project, `${name.stack}-${Date.now()}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const suffix of [".bak", ""]) {
    if (existsSync(file + suffix)) renameSync(file + suffix, join(folder, `${name.stack}.json${suffix}`));
    rmSync(`${file}${suffix}.attrs`, { force: true });
  }
  return folder;
}
