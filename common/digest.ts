import { createHash } from "node:crypto";

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** A hash of plain data. Key order does not count, since Pulumi does not keep it. */
export function digest(value: unknown, length = 16): string {
  return createHash("sha256").update(JSON.stringify(value, sortKeys)).digest("hex").slice(0, length);
}
