import { decodeBuffer } from "encoding-sniffer";
import { distance } from "fastest-levenshtein";
import { isUtf8 } from "node:buffer";
import { type Problem, UsageError } from "../../common/errors";
import { parseJson } from "../../common/json";
import { isMap } from "../../common/leaves";
import { configSizeProblems } from "./config-size";
import { entryAt } from "./json-schema";
import { lastResultCache } from "./last-result";
import { NAMESPACE, type RawConfig, schema } from "./schema";
import { readYaml, type Yaml } from "./yaml";

const TOP_LEVEL_KEYS = ["config", "encryptionsalt", "encryptedkey", "secretsprovider", "environment"];
const USER_NAME_KEYS = ["adminUser", "addons.registry.user"];
/** Other variables may be switches or maps, so `TRUE` and `{abc}` are not mistakes there. */
const LOGIN_VARIABLE = /^(?:install|nodes\.[^.]+)\.variables\.\w*(password|username|auth_user)$/i;

/** Pulumi stores a map or a list as JSON text, and takes it in that form from a stack file too. */
function fromJsonText(key: string, value: unknown): unknown {
  const { type } = entryAt([key]);
  if (typeof value !== "string" || (type !== "object" && type !== "array")) return value;
  const parsed = parseJson(value);
  return parsed === undefined ? value : parsed;
}

/** Config as written, and what is wrong with how it is written. */
export interface Read {
  raw: RawConfig;
  problems: Problem[];
}

/** The name that a key has for us, if it is ours. A misspelt prefix is kept, so that it is reported as unknown. */
function ownKey(key: string, project: string): string | undefined {
  const [, prefix = project, name = key] = /^([^:]*):(?:config:)?(.*)$/s.exec(key) ?? [];
  if (prefix === NAMESPACE) return name;
  // `pulumi config set domain ...` writes under the project's name, where the project may have keys of its own.
  if (prefix === project) return Object.hasOwn(schema.shape, name) ? name : undefined;
  return distance(prefix.toLowerCase(), NAMESPACE) <= 2 ? key : undefined;
}

/** Our part of a stack's config. */
export function ownConfig(all: Record<string, unknown>, project: string = NAMESPACE): Read {
  const keysByName = new Map<string, string>();
  const entries: [string, unknown][] = [];
  const problems: Problem[] = [];
  for (const key of Object.keys(all).sort()) {
    const name = ownKey(key, project);
    if (name === undefined) continue;
    const twin = keysByName.get(name);
    if (twin) problems.push({ key: name, message: `is set twice, as ${twin} and as ${key}. Remove one.` });
    keysByName.set(name, key);
    // Pulumi hands on a key with nothing after it as empty text. It counts as left out, but an empty password is a mistake.
    const value = all[key] ?? "";
    if (value !== "" || entryAt([name]).password) entries.push([name, fromJsonText(name, value)]);
  }
  return { raw: Object.fromEntries(entries), problems };
}

/** A stack's config in two parts: our keys without their prefix, and all others. */
export type SplitConfig = Record<"own" | "others", RawConfig>;

export function splitConfig(config: Record<string, unknown>, project: string): SplitConfig {
  const others = Object.entries(config).filter(([key]) => ownKey(key, project) === undefined);
  return { own: ownConfig(config, project).raw, others: Object.fromEntries(others) };
}

/** Pulumi takes defaults from the `config` of Pulumi.yaml too, where `plan` would not see them. */
export function projectProblems(projectConfig: unknown, project: string): Problem[] {
  const message = "is set in Pulumi.yaml, but a lab is read from its stack file alone. Move it there.";
  return Object.entries(isMap(projectConfig) ? projectConfig : {}).flatMap(([key, entry]) => {
    const name = ownKey(key, project);
    const onlyDeclared = isMap(entry) && entry.value === undefined && entry.default === undefined;
    return name === undefined || onlyDeclared ? [] : [{ key: name, message }];
  });
}

/** Reading no more than this, and one byte, is enough to refuse a larger file. */
export const MOST_BYTES = 2 ** 20;

/** A stack file's text. Pulumi reads UTF-16 too, which is what PowerShell's redirection writes. */
export function stackFileText(bytes: Buffer, file: string): string {
  if (bytes.length > MOST_BYTES) throw new UsageError(`${file} is over the limit of 1 MiB. Is it a stack file?`);
  const text = decodeBuffer(bytes, { transportLayerEncodingLabel: "utf-8" });
  // The decoder puts U+FFFD in place of bytes that are no text. A file may also have that character itself.
  if (text.includes("\ufffd") && !isUtf8(bytes)) {
    throw new UsageError(`${file} is not UTF-8 text, so Pulumi cannot read it. Save it as UTF-8.`);
  }
  return text;
}

/** The name of the setting at a path in a stack file, if it is ours. */
function settingAt([top, key = "", ...rest]: string[], project: string): string | undefined {
  const name = top === "config" ? ownKey(key, project) : undefined;
  return name && [name, ...rest].join(".");
}

interface StackFile extends Omit<Yaml, "content"> {
  config: Record<string, unknown>;
  keys: string[];
}

const cached = lastResultCache<Yaml>();

/** A stack file's content, without Pulumi. An encrypted value comes out as `[secret HASH]`, after its encrypted form. */
export function parseStackFile(text: string, file: string, project: string = NAMESPACE): StackFile {
  const isText = (path: string[]): boolean => {
    const setting = settingAt(path, project) ?? "";
    return entryAt(setting.split(".")).password || USER_NAME_KEYS.includes(setting) || LOGIN_VARIABLE.test(setting);
  };
  const { content, ...rest } = cached([text, project], () => readYaml(text, file, isText));
  const top = content ?? {};
  const config = isMap(top) ? (top.config ?? {}) : undefined;
  if (!isMap(top) || !isMap(config)) {
    throw new UsageError(`${file} must hold a map called config, with keys such as ${NAMESPACE}:domain under it.`);
  }
  return { config, keys: Object.keys(top), ...rest };
}

/** A map that is written as JSON text has its numbers read once more, by us. */
function misreadJson(config: Record<string, unknown>, file: string, project: string): Problem[] {
  return Object.entries(config).flatMap(([key, value]) => {
    const name = ownKey(key, project) ?? "";
    if (typeof value !== "string" || fromJsonText(name, value) === value) return [];
    const { misreadings } = readYaml(value, `The JSON text of ${name} in ${file}`);
    return misreadings
      .filter(({ ofNumber }) => ofNumber)
      .map(({ path, message }) => ({ key: [name, ...path].join("."), message }));
  });
}

export function readStackFile(text: string, file: string, project: string = NAMESPACE): Read {
  const { config, keys, misreadings, encryptedLength } = parseStackFile(text, file, project);
  const outside = keys
    .filter((key) => !TOP_LEVEL_KEYS.includes(key))
    .map((key) => ({ key, message: "stands outside config, where Pulumi ignores it. Indent it under config." }));
  const misread = misreadings.flatMap(({ path, line, message }) => {
    const key = settingAt(path, project);
    return key ? [{ key, message: `on line ${line} ${message}` }] : [];
  });
  const { raw, problems } = ownConfig(config, project);
  const oversized = configSizeProblems(config, encryptedLength, project);
  return { raw, problems: [...oversized, ...outside, ...misread, ...misreadJson(config, file, project), ...problems] };
}
