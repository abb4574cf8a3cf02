/** The config's schema as JSON Schema, in which a key's kind and marks can be looked up. */
import { z } from "zod";
import type { Path } from "../../common/leaves";
import { schema } from "./schema";

export interface Entry {
  type?: string | string[];
  description?: string;
  default?: unknown;
  enum?: string[];
  items?: Entry;
  anyOf?: Entry[];
  properties?: Record<string, Entry>;
  additionalProperties?: Entry | false;
  shareable?: true;
  password?: true;
}

export const jsonSchema = z.toJSONSchema(schema, { io: "input", target: "draft-7" }) as Entry;

/** The entry for a place in the config. An unknown place has an empty one. */
export function entryAt([key, ...rest]: Path, entry: Entry = jsonSchema): Entry {
  if (key === undefined) return entry;
  const child = typeof key === "number" ? entry.items : (entry.properties?.[String(key)] ?? entry.additionalProperties);
  return child ? entryAt(rest, child) : {};
}
