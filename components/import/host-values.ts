/** What a host's variables come to: with `{{ name }}` filled in, and with lists and maps that were written as text read. */
import { parseDocument } from "yaml";
import { parseJson } from "../../common/json";
import { mapLeaves, valueAt } from "../../common/leaves";
import type { InventoryHost, Variables } from "./inventory/model";
import { isTemplate, markPlainText, RAW_BLOCK } from "./jinja";

/** A variable or a key inside one, perhaps with a fixed text in case it is not defined. */
const REFERENCE = String.raw`\{\{ *([A-Za-z_][\w.]*) *(?:\| *d(?:efault)?\( *['"]([^'"\\{}]*)['"] *\) *)?\}\}`;
const WHOLE_REFERENCE = new RegExp(`^${REFERENCE}$`);
const REFERENCE_OUTSIDE_RAW = new RegExp(`${RAW_BLOCK.source}|${REFERENCE}`, "g");

/** Variables that refer to each other can grow without bounds. No stack file holds more than this. */
const MOST_CHARACTERS = 2 ** 17;
const MOST_DEPTH = 50;

/** In an INI file, JSON's `true` or a pair of quotes makes text of these. The installer reads that text. */
const STRUCTURED = [
  /^openshift_master_(identity_providers|named_certificates|oauth_templates|htpasswd_users|\w+_config)$/,
  /^openshift_node_(groups|labels|kubelet_args)$/,
  /^openshift_hosted_(routers|router_certificate|registry_routecertificates)$/,
  /^osm_\w+_args$|^container_runtime_extra_storage$/,
];

function structured(name: string, value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*(\[|\{(?![{%]))/.test(value)) return value;
  if (!STRUCTURED.some((pattern) => pattern.test(name))) return value;
  // YAML reads Python's lists and maps too.
  const document = parseDocument(value, { logLevel: "silent" });
  return parseJson(value) ?? (document.errors.length ? value : (document.toJS() as unknown));
}

export class HostValues {
  private readonly known = new Map<string, unknown>();
  private readonly underWay = new Set<string>();

  constructor(
    readonly host: InventoryHost,
    private readonly folder: string,
  ) {}

  /** A variable with its templates as they were written. */
  written(name: string): unknown {
    if (!Object.hasOwn(this.host.variables, name)) return undefined;
    const isUnsafe = this.host.unsafe.includes(name);
    return mapLeaves(structured(name, this.host.variables[name]), ({ value }) => markPlainText(value, isUnsafe));
  }

  /** Any template that is more than a plain reference stays as it is. */
  filled(name: string): unknown {
    if (name === "inventory_dir") return this.folder;
    if (this.known.has(name)) return this.known.get(name);
    if (this.underWay.has(name) || this.underWay.size > MOST_DEPTH) return undefined;
    this.underWay.add(name);
    const written = this.written(name);
    let room = MOST_CHARACTERS;
    const resolve = (path: string, fallback: string | undefined): unknown => {
      const [first = "", ...keys] = path.split(".");
      const found = valueAt({ [first]: this.filled(first) }, [first, ...keys]);
      // The installer and Ansible define variables of their own.
      const value = found === undefined && !/^(openshift|ansible|inventory)/.test(first) ? fallback : found;
      room -= JSON.stringify(value)?.length ?? 0;
      return room < 0 || typeof value === "function" ? undefined : value;
    };
    const value = mapLeaves(written, (leaf) =>
      isTemplate(leaf.value) ? fillText(String(leaf.value), resolve) : leaf.value,
    );
    this.underWay.delete(name);
    this.known.set(name, structured(name, value));
    return this.known.get(name);
  }

  /** A copy of them all, which the caller may change. */
  all(): Variables {
    const copy = (name: string): unknown => mapLeaves(this.filled(name), ({ value }) => value);
    return Object.fromEntries(Object.keys(this.host.variables).map((name) => [name, copy(name)]));
  }
}

function fillText(text: string, resolve: (path: string, fallback: string | undefined) => unknown): unknown {
  const [, whole, fallback] = WHOLE_REFERENCE.exec(text) ?? [];
  if (whole) return resolve(whole, fallback) ?? text;
  return text.replace(REFERENCE_OUTSIDE_RAW, (typed, path?: string, otherwise?: string) => {
    const value = path && resolve(path, otherwise);
    return typeof value === "string" || typeof value === "number" ? String(value) : typed;
  });
}
