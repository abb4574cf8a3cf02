/** An inventory in INI form. No message quotes a line, since any line may hold a password. */
import { UsageError } from "../../../common/errors";
import type { Draft, DraftGroup, Variable, VariableMap } from "./draft";
import { wordsOf } from "./host-line";
import { MIB } from "./limits";
import { pythonValue } from "./python-literal";

const SECTION = /^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$/;
const GROUP_NAME = /^([^:\]\s]+)\s*(?:#.*)?$/;

/** Undefined without an equals sign. */
function splitAssignment(text: string): [name: string, value: string] | undefined {
  const equals = text.indexOf("=");
  return equals < 0 ? undefined : [text.slice(0, equals), text.slice(equals + 1)];
}

function variableOf(text: string): Variable {
  return { value: pythonValue(text), unsafe: false, size: text.length };
}

function badSection(place: string): UsageError {
  return new UsageError(
    `${place} is no section that Ansible knows. Write [NAME], [NAME:vars] or [NAME:children], without spaces.`,
  );
}

function unknownGroup(name: string, place: string): UsageError {
  return new UsageError(
    `${place} names the group ${name}, which the inventory does not have. ` +
      `Correct the name, or add a section [${name}], which may be empty.`,
  );
}

class IniReader {
  private group: DraftGroup;
  private kind = "hosts";
  /** The groups that have a section of variables but none of hosts or children yet, each with its first mention. */
  private readonly undeclared = new Map<string, string>();
  /** A child may be named before its own section, so these wait for the end of the file. */
  private readonly children: { parent: DraftGroup; name: string; place: string }[] = [];

  constructor(private readonly draft: Draft) {
    this.group = draft.ungrouped;
  }

  line(line: string, place: string): void {
    const [, name, kind = "hosts"] = SECTION.exec(line) ?? [];
    if (name !== undefined) this.section(name, kind, place);
    else if (line.startsWith("[") && line.endsWith("]")) throw badSection(place);
    else if (this.kind === "hosts") this.host(line, place);
    else if (this.kind === "vars") this.variable(line, place);
    else this.child(line, place);
  }

  end(): void {
    for (const [name, place] of this.undeclared) throw unknownGroup(name, place);
    for (const { parent, name, place } of this.children) {
      const child = this.draft.groups.get(name);
      if (!child) throw unknownGroup(name, place);
      this.draft.addChild(parent, child);
    }
  }

  private section(name: string, kind: string, place: string): void {
    if (!["hosts", "vars", "children"].includes(kind)) throw badSection(place);
    if (kind !== "vars") this.undeclared.delete(name);
    else if (!this.draft.groups.has(name)) this.undeclared.set(name, place);
    this.group = this.draft.group(name);
    this.kind = kind;
  }

  private host(line: string, place: string): void {
    const words = wordsOf(line);
    if (!words) {
      throw new UsageError(`${place} leaves a quote open, or ends in a backslash. Keep each host on one whole line.`);
    }
    const [pattern = "", ...assignments] = words;
    if (/[^\S \t]/.test(pattern)) {
      throw new UsageError(`${place} has a no-break space or the like after the host's name. Type a plain space.`);
    }
    // Ansible would take the line for a host, whose name would then show the value.
    if (pattern.includes("=")) {
      throw new UsageError(
        `${place} sets a variable where a host should be. Move it into a section such as [OSEv3:vars].`,
      );
    }
    const pairs = assignments.map(splitAssignment).filter((pair) => pair !== undefined);
    if (pairs.length < assignments.length || pattern.endsWith(":") || pattern === "---") {
      throw new UsageError(
        `${place} is not a host followed by NAME=VALUE pairs. If the file is an Ansible inventory, ` +
          "quote any value with spaces in it, and start a comment with #.",
      );
    }
    const variables: VariableMap = new Map(pairs.map(([name, value]) => [name, variableOf(value)]));
    this.draft.addHosts(this.group, pattern, variables, place);
  }

  private variable(line: string, place: string): void {
    const [name, value] = splitAssignment(line) ?? [];
    if (name === undefined || value === undefined) {
      throw new UsageError(
        `${place} is not NAME=VALUE, as each line of [${this.group.name}:vars] must be. Keep a value on one line.`,
      );
    }
    this.draft.setVariables(this.group, new Map([[name.trim(), variableOf(value.trim())]]), place);
  }

  private child(line: string, place: string): void {
    const [, name] = GROUP_NAME.exec(line) ?? [];
    if (name === undefined || name.includes("=")) {
      throw new UsageError(
        `${place} is not the name of one group, as each line of [${this.group.name}:children] must be. ` +
          "Move hosts and variables into sections of their own.",
      );
    }
    this.children.push({ parent: this.group, name, place });
  }
}

export function readIni(text: string, file: string, draft: Draft): void {
  const reader = new IniReader(draft);
  for (const [index, typed] of text.split("\n").entries()) {
    const place = `${file}, line ${index + 1},`;
    if (typed.length > MIB) throw new UsageError(`${place} is over the limit of 1 MiB for a line. Shorten it.`);
    // Python ends a line at these characters too, where an editor's line numbers do not.
    for (const line of typed.split(/[\v\f\u0085\u2028\u2029]/).map((part) => part.trim())) {
      if (line !== "" && !/^[#;]/.test(line)) reader.line(line, place);
    }
  }
  reader.end();
}
