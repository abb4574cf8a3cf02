/** Which values of an inventory are secret: by their names, by their shapes, or by where a template takes them. */
import { type Leaf, leavesOf, type Path, textsOf } from "../../common/leaves";
import { redact } from "../../common/redact";
import { namedPath, wordsOf } from "./draft";
import type { HostValues } from "./host-values";
import type { Variables } from "./inventory/model";
import { referencesIn } from "./jinja";
import { newName } from "./renames";

const SECRET_WORD =
  /passw|passphrase|secret|token|credential|(api|access|private|license)_?key|(^|[_.-])(pass|pwd?|creds?|auth|authorization|hash|salt|pin|psk)([_.-]|$)|[_.-](keys?|login)$|((?<!by)pass|pwd?)$|encryption_config/;

/** These are about a secret, and hold none. */
const ABOUT_A_SECRET = /(seconds|timeout|_days|file|_name|references)$/;

const SECRET_SHAPES = [
  /(passw(or)?d|pwd|secret|token|api_?key|credentials?)\w*\\?["']? *[=:] *\S/i,
  /--?(pass(word)?|token|secret) +\S|\b(Bearer|Basic) [\w+/=.-]{8,}/,
  /\$(1|5|6|y|apr1|2[abxy]?|argon2\w*)\$\S{8,}|\{S?(SHA|MD5)\d*\}\S+|\$ANSIBLE_VAULT|PRIVATE KEY/,
  /\b(AKIA|ASIA)[A-Z0-9]{16}\b|\beyJ[\w-]{8,}\.|\b(gh[pousr]_|glpat-|xox[abp]-)[\w-]{8,}/,
  // A login before a host, and long text that looks random.
  /^[^\s:/@]+:[^\s@]+@\S+$/,
  /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9+][A-Za-z0-9+/]{19,}={0,2}$|^[0-9a-f]{32,}$|^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/,
];

function isSecretWord(key: PropertyKey): boolean {
  const word = wordsOf(key);
  return SECRET_WORD.test(word) && !ABOUT_A_SECRET.test(word);
}

export function isSecretName(path: Path): boolean {
  // OpenID has the address of its token service under `urls`. An edit, a toleration and a rule name a setting in `key`.
  if (path.at(-2) === "urls") return false;
  const isOwnKey = path.at(-1) === "key" && !/^(openshift|osm)_/.test(String(path[0]));
  return isOwnKey || path.some(isSecretWord);
}

function isSecretLeaf({ path, value }: Leaf, variables: Variables): boolean {
  if (typeof value !== "string" && typeof value !== "number") return false;
  const text = String(value);
  if (/^(true|false|yes|no|\{\{ inventory_dir \}\}\/files\/[\w.-]+)?$/i.test(text)) return false;
  if (isSecretName(namedPath(variables, path)) || redact(text) !== text) return true;
  return SECRET_SHAPES.some((shape) => shape.test(text)) || hasSecretInside(text);
}

/** A text may be JSON, YAML or a Python literal, in which a name stands beside its secret value. */
function hasSecretInside(text: string): boolean {
  if (!/^\s*[[{]|\n/.test(text) || !/\bvalue\b/.test(text)) return false;
  const names = [...text.matchAll(/\b(?:name|key)\\?["']? *: *\\?["']?([\w.-]+)/g)];
  return names.some(([, name = ""]) => isSecretWord(name));
}

export class Secrets {
  /** The variables that a template puts into a secret's place. */
  private readonly sources = new Set<string>();
  /** By variable, the secrets that its templates take from others. */
  private readonly taken = new Map<string, string[]>();

  constructor(hosts: HostValues[]) {
    for (const values of hosts) this.follow(values);
  }

  private follow(values: HostValues): void {
    const written = Object.fromEntries(Object.keys(values.host.variables).map((name) => [name, values.written(name)]));
    const reached = (value: unknown): string[] => {
      const names = new Set(referencesIn(value));
      // A set's loop also visits what is added to it on the way.
      for (const name of names) for (const next of referencesIn(written[name])) names.add(next);
      return [...names];
    };
    for (const leaf of leavesOf(written).filter(({ value }) => referencesIn(value).length)) {
      if (!isSecretLeaf(leaf, written)) continue;
      // In a URL with a login, only what stands before the host is secret.
      const secretPart = /:\/\/[^/]*@/.exec(String(leaf.value))?.[0];
      for (const name of reached(secretPart && !isSecretName(leaf.path) ? secretPart : leaf.value))
        this.sources.add(name);
    }
    for (const [name, value] of Object.entries(written)) {
      const others = Object.fromEntries(reached(value).map((other) => [other, values.filled(other)]));
      const secrets = leavesOf(others).filter((leaf) => this.has(leaf, others));
      const texts = textsOf(secrets.map((leaf) => leaf.value));
      if (texts.length) this.taken.set(newName(name), [...(this.taken.get(newName(name)) ?? []), ...texts]);
    }
  }

  /** The leaf's path starts at a variable's name. */
  has(leaf: Leaf, variables: Variables): boolean {
    const name = String(leaf.path[0]);
    const [text] = textsOf(leaf.value);
    if (!text) return false;
    if (this.sources.has(name) || this.taken.get(name)?.some((secret) => text.includes(secret))) return true;
    return isSecretLeaf(leaf, variables);
  }
}
