export function isMap(value: unknown): value is Record<PropertyKey, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export type Path = readonly PropertyKey[];

export interface Leaf {
  path: Path;
  value: unknown;
}

/** Every value inside maps and lists that is neither, with the keys that lead to it. */
export function leavesOf(value: unknown, path: Path = []): Leaf[] {
  if (Array.isArray(value)) return value.flatMap((child, index) => leavesOf(child, [...path, index]));
  if (isMap(value)) return Object.entries(value).flatMap(([key, child]) => leavesOf(child, [...path, key]));
  return [{ path, value }];
}

/** The strings and numbers inside a value, as text. */
export function textsOf(value: unknown): string[] {
  return leavesOf(value)
    .filter((leaf) => typeof leaf.value === "string" || typeof leaf.value === "number")
    .map((leaf) => String(leaf.value));
}

/** A copy in which each leaf is what `change` makes of it. */
export function mapLeaves(value: unknown, change: (leaf: Leaf) => unknown, path: Path = []): unknown {
  if (Array.isArray(value)) return value.map((child, index) => mapLeaves(child, change, [...path, index]));
  if (!isMap(value)) return change({ path, value });
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [key, mapLeaves(child, change, [...path, key])]),
  );
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce((parent, key) => (parent as Record<PropertyKey, unknown> | undefined)?.[key], root);
}
