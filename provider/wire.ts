/** Values as the engine sends them, with secrets still wrapped. */
import { isMap } from "../common/is-map";

export type Properties = Record<string, unknown>;

const SIGNATURE_KEY = "4dabf18193072939515e22adb298388d";
const SECRET = "1b47061264138c4ac30d75fd1eb44270";
const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

/** True in a preview, for a value that another resource has yet to give. */
export function isUnknown(value: unknown): boolean {
  return value === UNKNOWN;
}

export function reveal(properties: Properties): Properties {
  return JSON.parse(JSON.stringify(properties), (_key, value: unknown) =>
    isMap(value) && value[SIGNATURE_KEY] === SECRET ? value.value : value,
  ) as Properties;
}

/** Wraps each property that is listed, or that held a secret when it arrived. */
export function conceal(properties: object, arrived: Properties, listed: string[] = []): Properties {
  const secret = (key: string): boolean => listed.includes(key) || JSON.stringify(arrived[key] ?? "").includes(SECRET);
  const entries = Object.entries(JSON.parse(JSON.stringify(properties)) as Properties);
  return Object.fromEntries(
    entries.map(([key, value]) => [key, secret(key) ? { [SIGNATURE_KEY]: SECRET, value } : value]),
  );
}
