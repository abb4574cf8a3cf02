/** A host as an inventory names it, with ranges and a port: `node[01:20].example.com:2222`. */
import { isIPv6 } from "node:net";
import { UsageError } from "../../../common/errors";
import { MOST_HOSTS, tooManyHosts } from "./limits";

export interface HostPattern {
  names: string[];
  port?: number;
}

const LONGEST_PATTERN = 1000;
const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const WELL_FORMED_RANGE = /\[(?:[a-z]:[a-z]|\d+:\d+)(?::\d+)?\]/gi;
const LABEL = /^(?!-)[\p{L}\p{N}_-]*[\p{L}\p{N}]$/u;
const ADDRESS_IN_BRACKETS = /^\[(.+)\]:(\d+)$/;
const NAME_AND_PORT = /^((?:[^:[\]]|\[[^\]]*\])*):(\d+)$/;

/** Ansible takes a port only from behind a valid name or address. Anything else is all name. */
function splitPort(pattern: string): { host: string; port?: number } {
  const [, host, port] = ADDRESS_IN_BRACKETS.exec(pattern) ?? NAME_AND_PORT.exec(pattern) ?? [];
  if (host === undefined) return { host: pattern };
  const sample = host.replace(WELL_FORMED_RANGE, "1");
  const isValid = isIPv6(sample) || sample.split(".").every((label) => LABEL.test(label));
  return isValid ? { host, port: Number(port) } : { host: pattern };
}

function badRange(place: string): UsageError {
  return new UsageError(
    `${place} has a host range that Ansible cannot read. Write it like [1:3], [01:10], [a:f] or [1:9:2].`,
  );
}

/** What stands for `[first:last:stride]` in each name. */
function valuesOf(range: string, place: string): string[] {
  const [, first, last, stride] = /^(\d*|[a-z]):(\d+|[a-z])(?::(\d+))?$/i.exec(range) ?? [];
  const step = Number(stride ?? 1);
  if (first === undefined || last === undefined || step === 0) throw badRange(place);
  const isAlphabetic = /[a-z]/i.test(first);
  const from = isAlphabetic ? LETTERS.indexOf(first) : Number(first);
  const to = isAlphabetic ? LETTERS.indexOf(last) : Number(last);
  const width = /^0\d/.test(first) ? first.length : 0;
  if (Number.isNaN(to) || (isAlphabetic && from > to) || (width && width !== last.length)) throw badRange(place);
  const length = Math.floor((to - from) / step) + 1;
  if (length > MOST_HOSTS) throw tooManyHosts(place);
  const numbers = Array.from({ length }, (_, index) => from + index * step);
  return numbers.map((number) => (isAlphabetic ? LETTERS.charAt(number) : String(number).padStart(width, "0")));
}

/** `place` starts the sentence of a refusal. That never has the pattern, which may be a misplaced secret. */
export function readHostPattern(pattern: string, place: string): HostPattern {
  if (pattern === "" || pattern.length > LONGEST_PATTERN) {
    throw new UsageError(`${place} has a host's name that is empty or far too long. Is the file an inventory?`);
  }
  const { host, port } = splitPort(pattern);
  let names = [""];
  // Plain text and ranges take turns.
  for (const [index, part] of host.split(/\[([^\]]*)\]/).entries()) {
    if (part.includes("[")) throw badRange(place);
    const values = index % 2 === 0 ? [part] : valuesOf(part, place);
    if (names.length * values.length > MOST_HOSTS) throw tooManyHosts(place);
    names = names.flatMap((start) => values.map((value) => start + value));
  }
  return { names, port };
}
