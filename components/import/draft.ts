/** The lab while it is being made from an inventory, and the ways to take a setting out of it. */
import { parseDocument, visit } from "yaml";
import { isMap, type Leaf, leavesOf, type Path, valueAt } from "../../common/leaves";
import type { Role } from "../../common/node";
import type { Variables } from "./inventory/model";
import type { Notes } from "./notes";

export interface DraftNode {
  name: string;
  role: Role;
  /** The inventory's host that it stands for, unless the lab has added it. */
  host?: string;
  /** Only those that it does not share with the others. */
  variables: Variables;
  labels: string[];
  disks: number;
  /** Where the default size is too small. */
  size?: { cpus: number; memory: string };
}

export interface Draft {
  domain: string;
  nodes: DraftNode[];
  /** The variables of the whole cluster. */
  shared: Variables;
  notes: Notes;
}

export const PROVIDERS = "openshift_master_identity_providers";
export const GROUPS = "openshift_node_groups";
export const GROUP_NAME = "openshift_node_group_name";

export function scopesOf({ shared, nodes }: Draft): Variables[] {
  return [shared, ...nodes.map(({ variables }) => variables)];
}

/** Each entry of these stands on its own, so one can go while the others stay. */
const COLLECTIONS = [
  /^openshift_master_(identity_providers|named_certificates|oauth_templates|htpasswd_users)$/,
  /^openshift_master_(admission_plugin|audit|image_policy)_config$/,
  /^osm_(api_server|controller|scheduler)_args$/,
];

/** The smallest part of a variable that holds this path, and without which the rest still makes sense. */
export function partAt(path: Path): Path {
  const [name, , field] = path.map(String);
  if (COLLECTIONS.some((pattern) => pattern.test(name ?? ""))) return path.slice(0, 2);
  if (name === GROUPS || name === "openshift_hosted_routers") {
    if (field === "edits" || field === "labels") return path.slice(0, 4);
    if (field === "certificate") return path.slice(0, 3);
  }
  return path.slice(0, 1);
}

/** A path for a note. An item of a list goes by its own name, since its number changes when another is dropped. */
export function nameAt(variables: Variables, path: Path): string {
  const steps = path.map((step, index) => {
    const item = valueAt(variables, path.slice(0, index + 1));
    const ownName = index && /^\d+$/.test(String(step)) && isMap(item) ? (item.name ?? item.key) : undefined;
    return typeof ownName === "string" ? ownName : String(step);
  });
  return steps.join(".");
}

/** An environment variable or an edit has its name beside its `value`. In this path, that name stands for the word. */
export function namedPath(variables: Variables, path: Path): Path {
  return path.map((step, index) => {
    const entry = step === "value" ? valueAt(variables, path.slice(0, index)) : undefined;
    const name = isMap(entry) ? (entry.name ?? entry.key) : undefined;
    return typeof name === "string" ? name : step;
  });
}

/** The values inside a text that is itself a JSON or Python map or list. Each path goes on from the text's own. */
export function leavesInText({ path, value }: Leaf): Leaf[] {
  if (typeof value !== "string" || !/^\s*(\[|\{(?![{%#]))/.test(value)) return [];
  // YAML reads both.
  const document = parseDocument(value, { logLevel: "silent", uniqueKeys: false });
  let hasAlias = false;
  visit(document, { Alias: () => void (hasAlias = true) });
  if (document.errors.length || hasAlias) return [];
  const inside = { text: document.toJS() as unknown };
  return leavesOf(inside).map((leaf) => ({
    path: [...path, ...namedPath(inside, leaf.path).slice(1)],
    value: leaf.value,
  }));
}

/** A key such as `smtpServer` in the form `smtp_server`. */
export function wordsOf(key: PropertyKey): string {
  return String(key)
    .replace(/(?<=[a-z])(?=[A-Z])/g, "_")
    .toLowerCase();
}

export interface Drop {
  path: Path;
  reason: string;
}

const REMOVED = Symbol("removed");

function withoutRemoved(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((item) => item !== REMOVED).map(withoutRemoved);
  if (!isMap(value)) return value;
  const left = Object.entries(value).filter(([, child]) => child !== REMOVED);
  return Object.fromEntries(left.map(([key, child]) => [key, withoutRemoved(child)]));
}

/** Takes out the part that holds each path, with one note for each. A variable goes with its last part. */
export function dropParts(variables: Variables, drops: Drop[], notes: Notes): void {
  for (const { path, reason } of drops) {
    const part = partAt(path);
    const parent = valueAt(variables, part.slice(0, -1));
    const key = part.at(-1) ?? "";
    if (typeof parent !== "object" || !parent || Reflect.get(parent, key) === REMOVED) continue;
    notes.dropped(nameAt(variables, part), reason);
    Reflect.set(parent, key, REMOVED);
  }
  for (const name of new Set(drops.map(({ path }) => String(path[0])))) {
    const left = withoutRemoved(variables[name]);
    if (left === REMOVED || !Object.keys(left ?? {}).length) Reflect.deleteProperty(variables, name);
    else variables[name] = left;
  }
}

/** Drops each part that has a value for which `reasonFor` gives a reason. Says whether there was one. */
export function dropWhere(draft: Draft, reasonFor: (leaf: Leaf, scope: Variables) => string | undefined): boolean {
  const counts = scopesOf(draft).map((scope) => {
    const drops = leavesOf(scope).flatMap((leaf) => {
      const reason = reasonFor(leaf, scope);
      return reason ? [{ path: leaf.path, reason }] : [];
    });
    dropParts(scope, drops, draft.notes);
    return drops.length;
  });
  return counts.some(Boolean);
}

/** Removes a variable, and gives what it held. */
export function take(variables: Variables, name: string): unknown {
  const value = variables[name];
  Reflect.deleteProperty(variables, name);
  return value;
}

export function setAt(variables: Variables, path: Path, value: unknown): void {
  Reflect.set(valueAt(variables, path.slice(0, -1)) as object, path.at(-1) ?? "", value);
}

/** The maps in a list. Anything else has none. */
export function mapsIn(list: unknown): Variables[] {
  return Array.isArray(list) ? list.filter(isMap) : [];
}
