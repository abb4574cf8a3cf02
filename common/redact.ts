/** Takes secrets out of a text that is about to be shown or passed on. */
import { finder } from "./spellings";

const HIDDEN = "[secret]";

/** Secrets that are known by their shape: a login in a URL or a command, a private key, a password's hash, a token. */
const SHAPES = [
  // An SSH URL has only an account name before its host, and that is no secret.
  /(?<=(?<!\+ssh):\/\/)[^\s/"']{1,400}(?=@)/g,
  /(?<=--creds[= ]|--secret[= ]|password=|_pass=|docker login .{0,200}?-p )[^\s<"]\S*/gi,
  // A bootstrap token of kubeadm.
  /\b[a-z\d]{6}\.(?=[a-z]*\d)[a-z\d]{16}\b(?![.-]\w)/g,
  /(?<=(?:password|secret|token)\\?["']: ?u?(\\?["']))(?:(?!\1).){1,400}/gi,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(-----END [A-Z ]+-----|$)/g,
  /\$(2[aby]\$\d\d|apr1)\$[\w./$]{20,}/g,
  /(?<=(client-key-data|Authorization: (Bearer|Basic)|--token)["':= ]{1,4})[\w+/.=-]{8,}/g,
];

export type Filter = (text: string) => string;

/** A filter that puts `[secret]` in the place of these values. */
function hiding(values: string[]): Filter {
  const find = finder(values);
  return (text) => {
    let shown = "";
    let from = 0;
    for (const [start, end] of find(text)) {
      if (start >= from) shown += text.slice(from, start) + HIDDEN;
      from = Math.max(from, end);
    }
    return shown + text.slice(from);
  };
}

const remembered = new Set<string>();
let hideRemembered = hiding([]);

/** From now on, `hideSecrets` and `redact` hide these values in this process. */
export function rememberSecrets(values: string[]): void {
  if (values.every((value) => remembered.has(value))) return;
  for (const value of values) remembered.add(value);
  hideRemembered = hiding([...remembered]);
}

/** Hides the remembered secrets. Use it for our own messages. */
export function hideSecrets(text: string): string {
  return hideRemembered(text);
}

/** Hides the remembered secrets and whatever has the shape of a secret. Use it for another program's output. */
export function redact(text: string): string {
  // The remembered secrets go first, since a shape may match only the start of one and leave its end.
  return SHAPES.reduce((left, shape) => left.replace(shape, HIDDEN), hideSecrets(text));
}

/** Like `redact`, for these values as well. */
export function redacting(values: string[]): Filter {
  const hide = hiding(values);
  return (text) => redact(hide(text));
}
