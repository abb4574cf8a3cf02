/**
 * Finds proxy and registry logins in a disk's bytes, freed blocks included, by the forms in which programs store them.
 * It cannot see into what is compressed or encrypted.
 */
import { open } from "node:fs/promises";

export interface FoundLogin {
  kind: "proxy" | "registry";
  /** It tells the user which login it is, and has no password. */
  name: string;
}

interface Form {
  /** Texts that are quick to find. The pattern is tried only around them. */
  anchors: string[];
  pattern: RegExp;
  read(groups: string[]): (FoundLogin & { password: string }) | undefined;
}

const CHUNK_BYTES = 4 * 2 ** 20;
/** How far a login's text reaches ahead of its anchor, and behind it. */
const [BYTES_BEFORE, BYTES_AFTER] = [400, 8192];

/** Manuals and templates have these where a password would be. */
const EXAMPLE = /^((my|your|proxy)?[-_]?pass(word|wd)?|pwd?|\*+|\.+)$/i;
const VARIABLE = /^(%s|%\(\w+\)s|\$[A-Z_]+|\$?(\{[\w. |]*\}|\{\{.*\}\})|<[\w -]+>|\[\w+\])$/;

const FORMS: Form[] = [
  {
    // Such as HTTP_PROXY=URL, yum's proxy=URL, a variable of Ansible's, or a pod's variable in etcd.
    anchors: ["roxy", "ROXY"],
    pattern: /proxy[^]{1,24}?(?:https?|socks\w*):\/\/([^\s\0:/@"']+):([^\s\0/@"']+)@([\w.-]+)(?=[^\w.-])/gi,
    read: ([user, password = "", host]) => ({ kind: "proxy", name: `${user}@${host}`, password }),
  },
  {
    anchors: ["roxy"],
    pattern: /\nproxy_password ?= ?([!-~]+)\n/g,
    read: ([password = ""]) => ({ kind: "proxy", name: "proxy_password", password }),
  },
  {
    // Docker's config.json, which a pull secret holds too. Its quotes are escaped where it stands inside other JSON.
    anchors: ['"auth'],
    pattern: /"([^"\s\\]+)\\*": ?\{[^{}]*?"auth\\*": ?\\*"([A-Za-z0-9+/]+=*)\\*"/g,
    read([host, encoded = ""]) {
      const [, user, password = ""] = /^([!-9;-~]+):([^]+)/.exec(Buffer.from(encoded, "base64").toString()) ?? [];
      // OKD gives each service account such a login for the cluster's own registry.
      return user && user !== "serviceaccount" ? { kind: "registry", name: `${user}@${host}`, password } : undefined;
    },
  },
  {
    // A pull secret may have these two fields and no `auth`.
    anchors: ['"password'],
    pattern:
      /"([\w/:-]+[.:][\w./:-]+)\\*": ?\{\s*\\*"username\\*": ?\\*"([^"\\]+)\\*",\s*\\*"password\\*": ?\\*"([^"]+?)\\*"/g,
    read: ([host, user, password = ""]) =>
      user === "serviceaccount" ? undefined : { kind: "registry", name: `${user}@${host}`, password },
  },
  {
    // In an inventory of ours.
    anchors: ["oreg_auth_password"],
    pattern: /\n {4,}oreg_auth_password: (?:!unsafe )?["']?([^\n"']+)/g,
    read: ([password = ""]) => ({ kind: "registry", name: "oreg_auth_password", password }),
  },
];

function* placesOf(bytes: Buffer, text: string): Generator<number> {
  for (let at = bytes.indexOf(text); at >= 0; at = bytes.indexOf(text, at + 1)) yield at;
}

function* loginsOfForm(bytes: Buffer, anchor: string, { pattern, read }: Form): Generator<FoundLogin> {
  let searchedTo = 0;
  for (const at of placesOf(bytes, anchor)) {
    // Anchors come in crowds, so one search covers all that begin in its first half.
    if (at < searchedTo) continue;
    searchedTo = at + BYTES_AFTER;
    const around = bytes.toString("latin1", Math.max(at - BYTES_BEFORE, 0), searchedTo + BYTES_AFTER);
    for (const [, ...groups] of around.matchAll(pattern)) {
      const login = read(groups);
      if (login && !EXAMPLE.test(login.password) && !VARIABLE.test(login.password))
        yield { kind: login.kind, name: login.name };
    }
  }
}

/** The logins of `proxyUrls` are found in any URL, whatever stands around it and however their passwords look. */
export function loginsIn(bytes: Buffer, proxyUrls: string[]): FoundLogin[] {
  const known = proxyUrls
    .flatMap((url) => URL.parse(url) ?? [])
    .filter(({ username, password, hostname }) => password && bytes.includes(`${username}:${password}@${hostname}`))
    .map(({ username, hostname }): FoundLogin => ({ kind: "proxy", name: `${username}@${hostname}` }));
  return [
    ...known,
    ...FORMS.flatMap((form) => form.anchors.flatMap((anchor) => [...loginsOfForm(bytes, anchor, form)])),
  ];
}

/** Each login once. The file must hold its disk uncompressed and in order. */
export async function loginsInFile(file: string, proxyUrls: string[]): Promise<FoundLogin[]> {
  const found = new Map<string, FoundLogin>();
  const chunk = Buffer.alloc(CHUNK_BYTES + BYTES_BEFORE + BYTES_AFTER);
  const handle = await open(file);
  try {
    for (let position = 0; ; position += CHUNK_BYTES) {
      const { bytesRead } = await handle.read(chunk, 0, chunk.length, position);
      for (const login of loginsIn(chunk.subarray(0, bytesRead), proxyUrls)) found.set(login.name, login);
      if (bytesRead < chunk.length) return [...found.values()];
    }
  } finally {
    await handle.close();
  }
}
