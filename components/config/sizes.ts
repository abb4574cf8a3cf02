/** Holds each node to the least size that its distribution needs. */
import type { Problem } from "../../common/errors";
import type { Node, Role, Size } from "../../common/node";
import { formatMiB } from "../../common/size";
import type { Plan } from "./plan";
import type { Config } from "./schema";

/** The least size of a node that has to run more than its role's usual pods. */
export interface RaisedSize {
  size: Size;
  components: string[];
  /** Whether a smaller node gives only a warning. */
  isAdvice: boolean;
}

export interface SizeRules {
  leastSize: Record<Role, Size>;
  raisedSize?(plan: Plan, node: Node): RaisedSize | undefined;
}

const MEASURES = [
  { key: "cpus", field: "cpus", show: String },
  { key: "memory", field: "memoryMiB", show: formatMiB },
  { key: "disk", field: "diskGiB", show: (gib: number) => `${gib}GiB` },
] as const;

/** A shortfall that every node of a role would have names the key that the size came from: the node's own, or `machine`. */
export function checkSizes(
  config: Config,
  plan: Plan,
  rules: SizeRules,
  title: string,
): { problems: Problem[]; warnings: Problem[] } {
  const problems = new Map<string, Problem>();
  const warnings = new Map<string, Problem>();
  const add = (key: string, shortfall: string, isAdvice = false): void => {
    const isWarning = isAdvice || plan.allowUndersized;
    const found = isWarning ? warnings : problems;
    const message = isWarning ? shortfall : `${shortfall} Raise it, or set allowUndersized: true to try anyway.`;
    if (!found.has(key)) found.set(key, { key, message });
  };
  for (const node of plan.nodes) {
    const written = Object.entries(config.nodes).find(([name]) => name.toLowerCase() === node.name)?.[1] ?? {};
    const least = rules.leastSize[node.role];
    const raised = rules.raisedSize?.(plan, node);
    for (const { key, field, show } of MEASURES) {
      const ownKey = `nodes.${node.name}.${key}`;
      const below = (size: Size, what: string): string =>
        `is ${show(node[field])}, below the ${show(size[field])} that ${what} needs.`;
      if (raised && raised.size[field] > Math.max(node[field], least[field])) {
        add(ownKey, below(raised.size, `${title} with ${raised.components.join(" and ")}`), raised.isAdvice);
      }
      if (node[field] < least[field]) add(key in written ? ownKey : `machine.${key}`, below(least, title));
    }
  }
  return { problems: [...problems.values()], warnings: [...warnings.values()] };
}
