/** What unquoted text and tags mean to Ansible, whose parser PyYAML follows YAML 1.1: `no` is false and `010` is 8. */
import { FAILSAFE_SCHEMA, Type } from "js-yaml";
import { wholeNumber } from "./numbers";

/** Text that Ansible does not take for a template. */
export class Unsafe {
  constructor(readonly text: string) {}
}

/** A value that Ansible Vault has encrypted. */
export class Encrypted {
  constructor(readonly ciphertext: string) {}
}

/** Anything longer stays text, since it would take long to convert. */
const LONGEST_NUMBER = 1000;
const NULL = /^(~|null|Null|NULL|)$/;
const SWITCH = /^(yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF)$/;
const INTEGER = /^[-+]?(0b_*[01][01_]*|0x_*[\da-fA-F][\da-fA-F_]*|0[0-7_]*|[1-9][\d_]*(:[0-5]?\d)*)$/;
const FLOAT = /^(([-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)([eE][-+]\d+)?|[-+]?\d[\d_]*(:[0-5]?\d)+\.[\d_]*)$/;
const JSON_FLOAT = /^-?\d+(\.\d+)?([eE][-+]?\d+)?$/;
const TIME =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt]|[ \t]+)(\d\d?)(:\d\d:\d\d)(?:\.(\d*))?(?:[ \t]*(Z|[-+]\d\d?(?::\d\d)?))?$/;

/** Colons part the digits of base 60, so `1:30` is 90. */
function partsOf(text: string): string[] {
  return text.replace(/^[-+]|_/g, "").split(":");
}

function integer(text: string): number | string {
  const parts = partsOf(text);
  const digits = parts.map((part, index) => BigInt(index === 0 ? part.replace(/^0(?=\d)/, "0o") : part));
  const size = digits.reduce((sum, digit) => sum * 60n + digit);
  return wholeNumber(text.startsWith("-") ? -size : size);
}

function float(text: string): number | string {
  const size = partsOf(text).reduce((sum, part) => sum * 60 + Number(part), 0);
  if (!Number.isFinite(size)) return text;
  return text.startsWith("-") ? -size : size;
}

/** In the form in which Ansible writes a time into JSON. A date alone already has that form. */
function time(text: string): string {
  const [, year, month = "", day = "", hour = "", rest, fraction = "", zone] = TIME.exec(text) ?? [];
  const two = (digits: string): string => digits.padStart(2, "0");
  const microseconds = fraction.padEnd(6, "0").slice(0, 6);
  const local = `${year}-${two(month)}-${two(day)}T${two(hour)}${rest}${Number(microseconds) ? `.${microseconds}` : ""}`;
  if (zone === undefined) return local;
  const [hours = "", minutes = "00"] = zone.slice(1).split(":");
  const isWest = zone.startsWith("-") && /[1-9]/.test(zone);
  return `${local}${isWest ? "-" : "+"}${two(hours)}:${minutes}`;
}

function scalar(name: string, pattern: RegExp, construct: (text: string) => unknown): Type {
  const resolve = (text: string | null): boolean => (text ?? "").length <= LONGEST_NUMBER && pattern.test(text ?? "");
  return new Type(`tag:yaml.org,2002:${name}`, { kind: "scalar", resolve, construct });
}

export const ansibleYaml = FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar("null", NULL, () => null),
    scalar("bool", SWITCH, (text) => /^(yes|true|on)$/i.test(text)),
    scalar("int", INTEGER, integer),
    scalar("float", FLOAT, float),
    scalar("timestamp", TIME, time),
    scalar("merge", /^<<$/, (text) => text),
  ],
  explicit: [
    new Type("!unsafe", { kind: "scalar", construct: (text: string | null) => new Unsafe(text ?? "") }),
    new Type("!vault", { kind: "scalar", construct: (text: string) => new Encrypted(text) }),
    new Type("!vault-encrypted", { kind: "scalar", construct: (text: string) => new Encrypted(text) }),
  ],
});

/** Ansible tries a file as JSON first, where `1e3` is a number too. */
export const ansibleJson = ansibleYaml.extend({ implicit: [scalar("float", JSON_FLOAT, float)] });
