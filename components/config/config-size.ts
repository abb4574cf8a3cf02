/** Pulumi hands the program its whole config in one environment variable, and Linux allows one 128 KiB. */
import type { Problem } from "../../common/errors";
import { NAMESPACE, type RawConfig } from "./schema";

/** The rest is for the variable's name and for what Pulumi.yaml adds, such as tags. */
const MOST_CONFIG_KIB = 127;

/** Go's JSON writes these characters as escapes. */
function goJson(value: unknown): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[<>&\u2028\u2029]/g, escape);
}

/** A map or a list is JSON text inside that variable's JSON, so its quotes count twice. */
function handedBytes(key: string, value: unknown, project: string): number {
  // The language host spells a key as NAMESPACE:config:NAME.
  const fullKey = (key.includes(":") ? key : `${project}:${key}`).replace(":", ":config:");
  const text = typeof value === "string" ? value : goJson(value);
  return Buffer.byteLength(`${goJson(fullKey)}:${goJson(text)},`);
}

/** `moreBytes` is what the encrypted values add. The problem names the largest key. */
export function configSizeProblems(config: RawConfig, moreBytes: number, project: string): Problem[] {
  const sizes = Object.entries(config).map(([key, value]) => ({ key, bytes: handedBytes(key, value, project) }));
  const total = sizes.reduce((sum, { bytes }) => sum + bytes, moreBytes);
  const [largest] = sizes.sort((a, b) => b.bytes - a.bytes);
  if (!largest || total <= MOST_CONFIG_KIB * 1024) return [];
  const message =
    `brings the config to ${Math.ceil(total / 1024)} KiB as JSON, over the limit of ${MOST_CONFIG_KIB} KiB that Pulumi ` +
    "can hand to a program. Shorten it, or pass it to a Lab in your own program: see docs/guides/library.md.";
  return [{ key: largest.key.replace(`${NAMESPACE}:`, ""), message }];
}
