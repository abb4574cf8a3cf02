/** What the inventory's files have said so far, before any host inherits from its groups. */
import { UsageError } from "../../../common/errors";
import { readHostPattern } from "./host-pattern";
import { MOST_ENTRIES, MOST_HOSTS, tooManyHosts } from "./limits";

export interface Variable {
  value: unknown;
  /** Whether any text in it is marked `!unsafe`. */
  unsafe: boolean;
  /** About how many characters it takes when written out. */
  size: number;
}

export type VariableMap = Map<string, Variable>;

export interface DraftGroup {
  name: string;
  hosts: Set<string>;
  children: Set<DraftGroup>;
  parents: Set<DraftGroup>;
  variables: VariableMap;
  priority: number;
}

export interface DraftHost {
  /** The groups that list it themselves. */
  groups: Set<DraftGroup>;
  variables: VariableMap;
}

/** Each `place` is the file and the line, in a form that can start a sentence. */
export class Draft {
  readonly groups = new Map<string, DraftGroup>();
  readonly hosts = new Map<string, DraftHost>();
  readonly all = this.group("all");
  readonly ungrouped = this.group("ungrouped");
  private entries = 0;

  constructor(readonly path: string) {}

  /** Ranges and aliases let a small file describe a great deal, so the work is counted as it is done. */
  count(entries: number): void {
    this.entries += entries;
    if (this.entries <= MOST_ENTRIES) return;
    throw new UsageError(
      `${this.path} is over the limit of ${MOST_ENTRIES.toLocaleString("en")} variables and group members, ` +
        "once its ranges and aliases are written out. Import a copy with fewer hosts.",
    );
  }

  /** The first mention makes the group. */
  group(name: string): DraftGroup {
    let group = this.groups.get(name);
    if (!group) {
      group = { name, hosts: new Set(), children: new Set(), parents: new Set(), variables: new Map(), priority: 1 };
      this.groups.set(name, group);
    }
    return group;
  }

  addChild(parent: DraftGroup, child: DraftGroup): void {
    this.count(1);
    parent.children.add(child);
    child.parents.add(parent);
  }

  setVariables(group: DraftGroup, variables: VariableMap, place: string): void {
    this.count(variables.size);
    for (const [name, variable] of variables) {
      if (name !== "ansible_group_priority") {
        group.variables.set(name, variable);
        continue;
      }
      group.priority = Math.trunc(Number(variable.value));
      if (Number.isNaN(group.priority)) throw new UsageError(`${place} must give ${name} a whole number.`);
    }
  }

  addHosts(group: DraftGroup, pattern: string, variables: VariableMap, place: string): void {
    const { names, port } = readHostPattern(pattern, place);
    this.count(names.length * (1 + variables.size));
    for (const name of names) {
      const host = this.hosts.get(name) ?? this.newHost(name, port, place);
      host.groups.add(group);
      group.hosts.add(name);
      // Where a group already has the host's name, as with a host `lb` in `[lb]`, Ansible gives it the variables.
      const namesake = this.groups.get(name);
      if (namesake) this.setVariables(namesake, variables, place);
      else for (const [key, variable] of variables) host.variables.set(key, variable);
    }
  }

  /** A port counts only where the inventory first names the host. */
  private newHost(name: string, port: number | undefined, place: string): DraftHost {
    if (this.hosts.size === MOST_HOSTS) throw tooManyHosts(place);
    const host: DraftHost = { groups: new Set(), variables: new Map() };
    if (port) host.variables.set("ansible_port", { value: port, unsafe: false, size: 1 });
    this.hosts.set(name, host);
    return host;
  }
}
