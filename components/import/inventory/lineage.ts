/** Which groups a host is in, and in which order their variables apply. */
import { UsageError } from "../../../common/errors";
import type { Draft, DraftGroup, DraftHost } from "./draft";
import { MOST_DEPTH } from "./limits";

/** Puts each group without a parent into `all`, and into `ungrouped` exactly the hosts that have no other group. */
function adoptOrphans(draft: Draft): void {
  const { all, ungrouped } = draft;
  for (const group of draft.groups.values()) {
    if (group === ungrouped || (group !== all && group.parents.size === 0)) draft.addChild(all, group);
  }
  ungrouped.hosts.clear();
  for (const [name, { groups }] of draft.hosts) {
    groups.delete(all);
    groups.delete(ungrouped);
    if (groups.size > 0) continue;
    groups.add(ungrouped);
    ungrouped.hosts.add(name);
  }
}

export class Lineage {
  private readonly depths = new Map<DraftGroup, number>();

  /** Completes the draft's `all` and `ungrouped`. */
  constructor(private readonly draft: Draft) {
    adoptOrphans(draft);
    for (const group of draft.groups.values()) this.depthOf(group, []);
  }

  /** All but `all`, the weakest first: by depth, then by `ansible_group_priority`, then by name. */
  groupsOf(host: DraftHost): DraftGroup[] {
    const groups = new Set(host.groups);
    // The loop also visits what it adds.
    for (const { parents } of groups) {
      this.draft.count(parents.size);
      for (const parent of parents) groups.add(parent);
    }
    groups.delete(this.draft.all);
    return [...groups].sort(
      (a, b) => this.depthOf(a, []) - this.depthOf(b, []) || a.priority - b.priority || (a.name < b.name ? -1 : 1),
    );
  }

  /** The length of the longest way down from `all`. `below` has the groups through which the search came up. */
  private depthOf(group: DraftGroup, below: DraftGroup[]): number {
    let depth = this.depths.get(group);
    if (depth !== undefined) return depth;
    if (below.includes(group) || below.length > MOST_DEPTH) {
      const fault = below.includes(group) ? "inside itself" : `over more than ${MOST_DEPTH} levels of groups`;
      throw new UsageError(`${this.draft.path} puts the group ${group.name} ${fault}. Correct the lists of children.`);
    }
    depth = 0;
    for (const parent of group.parents) depth = Math.max(depth, 1 + this.depthOf(parent, [...below, group]));
    this.depths.set(group, depth);
    return depth;
  }
}
