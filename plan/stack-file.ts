import { distance } from "fastest-levenshtein";
import { parseDocument } from "yaml";
import { digest } from "./digest";
import { type Problem, UsageError } from "./errors";
import { isMap } from "./is-map";
import { NAMESPACE, type RawConfig, schema } from "./schema";

const TOP_LEVEL_KEYS = ["config", "encryptionsalt", "encryptedkey", "secretsprovider", "environment"];
const STRUCTURED_KEYS = ["network", "machine", "nodes", "install", "extraImages", "sources", "proxy", "addons"];

/** Pulumi stores a map or a list as JSON text, and takes it in that form from a stack file too. */
function decode(key: string, value: unknown): unknown {
  try {
    return typeof value === "string" && STRUCTURED_KEYS.includes(key) ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** Config as written, and what is wrong with how it is written. */
interface Read {
  raw: RawConfig;
  problems: Problem[];
}

/** The name that a key has for us, if it is ours. A misspelt prefix is kept, so that it is reported as unknown. */
function ownKey(key: string, project: string): string | undefined {
  const [, prefix = project, name = key] = /^([^:]*):(.*)$/s.exec(key) ?? [];
  if (prefix === NAMESPACE) return name;
  // `pulumi config set domain ...` writes under the project's name, where the project may have keys of its own.
  if (prefix === project) return Object.hasOwn(schema.shape, name) ? name : undefined;
  return distance(prefix.toLowerCase(), NAMESPACE) <= 2 ? key : undefined;
}

/** Our part of a stack's config. */
export function ownConfig(all: Record<string, unknown>, project: string = NAMESPACE): Read {
  const own = Object.keys(all)
    .sort()
    .flatMap((key) => [ownKey(key, project) ?? []].flat().map((name) => ({ key, name })));
  const problems = own.flatMap(({ key, name }, index) => {
    const twin = own.slice(0, index).find((other) => other.name === name);
    return twin ? [{ key: name, message: `is set twice, as ${twin.key} and as ${key}. Remove one.` }] : [];
  });
  return { raw: Object.fromEntries(own.map(({ key, name }) => [name, decode(name, all[key])])), problems };
}

/** Reading no more than this, and one byte, is enough to refuse a larger file. */
export const MOST_BYTES = 2 ** 20;

/** A stack file's text. Pulumi reads UTF-16 too, which is what PowerShell's redirection writes. */
export function stackFileText(bytes: Buffer, file: string): string {
  if (bytes.length > MOST_BYTES) throw new UsageError(`${file} is over the limit of 1 MiB. Is it a stack file?`);
  return new TextDecoder({ fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)]).decode(bytes);
}

/** A stack file's content, without Pulumi. An encrypted value comes out as `[secret HASH]`, after its encrypted form. */
export function parseStackFile(text: string, file: string): { config: Record<string, unknown>; keys: string[] } {
  // Pulumi takes a lone carriage return for a line break, and this parser does not.
  const document = parseDocument(text.replace(/\r\n?/g, "\n"), { merge: true });
  let content: unknown;
  try {
    if (document.errors[0]) throw document.errors[0];
    content = document.toJS({
      reviver: (_key, value) => (isMap(value) && "secure" in value ? `[secret ${digest(value.secure, 8)}]` : value),
    });
  } catch (error) {
    // Only the first line: the rest quotes the file, which may hold a password. So may an alias's name.
    const reason = (error as Error).message.replace(/:?\n[^]*|(?<=alias.*): .*/, "");
    throw new UsageError(`${file} is not valid YAML: ${reason}. Correct it there.`);
  }
  content ??= {};
  const config = isMap(content) ? (content.config ?? {}) : undefined;
  if (!isMap(content) || !isMap(config)) {
    throw new UsageError(`${file} must hold a map called config, with keys such as ${NAMESPACE}:domain under it.`);
  }
  return { config, keys: Object.keys(content) };
}

export function readStackFile(text: string, file: string, project?: string): Read {
  const { config, keys } = parseStackFile(text, file);
  const problems = keys
    .filter((key) => !TOP_LEVEL_KEYS.includes(key))
    .map((key) => ({ key, message: "stands outside config, where Pulumi ignores it. Indent it under config." }));
  const own = ownConfig(config, project);
  return { raw: own.raw, problems: [...problems, ...own.problems] };
}
