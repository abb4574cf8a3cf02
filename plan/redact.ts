import { isMap } from "./is-map";

const HIDDEN = "[secret]";
const SECRET_NAME = /pas+wo?r?d|pass(phrase)?(_|$)|secret|token|credential|(private|access|api)_?key/i;

/** Secrets that are known by their shape: a login in a URL or a command, a private key, a password's hash, a token. */
const SHAPES = [
  // Before an SSH host stands only an account.
  /(?<=(?<!\+ssh):\/\/)[^\s/"']{1,400}(?=@)/g,
  /(?<=--creds[= ]|password=)[^\s<"]\S*/gi,
  /(?<=(?:password|secret|token)\\?["']: ?u?(\\?["']))(?:(?!\1).){1,400}/gi,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(-----END [A-Z ]+-----|$)/g,
  /\$(2[aby]\$\d\d|apr1)\$[\w./$]{20,}/g,
  /(?<=(client-key-data|Authorization: (Bearer|Basic)|--token)["':= ]{1,4})[\w+/.=-]{8,}/g,
];

/** The ways in which a log spells a text: as it is, and as JSON, Python, shells, HTML, URLs and base64 do. */
function spellings(secret: string): string[] {
  const json = JSON.stringify(secret).slice(1, -1);
  const ascii = json.replace(/[^ -~]/g, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const python = Buffer.from(secret).toString("latin1");
  const hex = (text: string): string => text.replace(/[\x80-\xff]/g, (one) => `\\x${one.charCodeAt(0).toString(16)}`);
  const shells = [`'"'"'`, "'\\''", "\\'"].map((quote) => secret.replaceAll("'", quote));
  const html = secret.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return [
    secret,
    json,
    ascii,
    hex(secret),
    hex(python),
    ...shells,
    html,
    encodeURIComponent(secret),
    Buffer.from(secret).toString("base64"),
  ];
}

/** Hides these secrets, and whatever has the shape of one. */
export function redact(text: string, secrets: string[] = []): string {
  const known = secrets.filter(Boolean).flatMap(spellings);
  // A shape may take only the start of a known secret, whose end would then stay.
  const rest = known.sort((a, b) => b.length - a.length).reduce((left, each) => left.replaceAll(each, HIDDEN), text);
  return SHAPES.reduce((left, shape) => left.replace(shape, HIDDEN), rest);
}

/** The texts in some config whose key, or a key above them, says that they are secret. */
export function namedSecrets(value: unknown, secret = false): string[] {
  if (Array.isArray(value)) return value.flatMap((each) => namedSecrets(each, secret));
  if (!isMap(value)) return secret && ["string", "number"].includes(typeof value) ? [String(value)] : [];
  return Object.entries(value).flatMap(([key, child]) => namedSecrets(child, secret || SECRET_NAME.test(key)));
}
