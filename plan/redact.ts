import { isMap } from "./is-map";

const HIDDEN = "[secret]";
const SECRET_NAME = /pass(word|wd|phrase)|secret|token|credential|(private|access|api)_?key/i;

/** Secrets that are known by their shape: a login in a URL or a command, a private key, a password's hash, a token. */
const SHAPES = [
  /(?<=:\/\/)[^\s/"']{1,400}(?=@)/g,
  /(?<=--creds[= ]|password=)[^\s<"]\S*/gi,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(-----END [A-Z ]+-----|$)/g,
  /\$(2[aby]\$\d\d|apr1)\$[\w./$]{20,}/g,
  /(?<=(client-key-data|Authorization: (Bearer|Basic)|--token)["':= ]{1,4})[\w+/.=-]{8,}/g,
];

/** The ways in which a log spells a text: as it is, in JSON with and without Unicode escapes, in a URL and in base64. */
function spellings(secret: string): string[] {
  const json = JSON.stringify(secret).slice(1, -1);
  const ascii = json.replace(/[^ -~]/g, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return [secret, json, ascii, encodeURIComponent(secret), Buffer.from(secret).toString("base64")];
}

/** Hides these secrets, and whatever has the shape of one. */
export function redact(text: string, secrets: string[] = []): string {
  const known = secrets.filter(Boolean).flatMap(spellings);
  const shapeless = SHAPES.reduce((rest, shape) => rest.replace(shape, HIDDEN), text);
  return known.sort((a, b) => b.length - a.length).reduce((rest, each) => rest.replaceAll(each, HIDDEN), shapeless);
}

/** The texts in some config whose key, or a key above them, says that they are secret. */
export function namedSecrets(value: unknown, secret = false): string[] {
  if (Array.isArray(value)) return value.flatMap((each) => namedSecrets(each, secret));
  if (!isMap(value)) return secret && ["string", "number"].includes(typeof value) ? [String(value)] : [];
  return Object.entries(value).flatMap(([key, child]) => namedSecrets(child, secret || SECRET_NAME.test(key)));
}
