/** Which node does what: all in one, with infra nodes, or with three masters behind a load balancer. */
import type { Node } from "../../../common/node";
import { masterOf, type Plan, withRole } from "../../config/plan";

export function shapeProblem(plan: Plan): string | undefined {
  const masters = withRole(plan, "master").length;
  const balancers = withRole(plan, "lb").length;
  if (masters !== 1 && masters !== 3) return `has ${masters} masters, but etcd needs a majority. Have one, or three.`;
  if (masters === 3 && balancers !== 1) {
    return "has three masters, which need exactly one load balancer, such as lb01: {role: lb, cpus: 1, memory: 1GiB}.";
  }
  if (masters === 1 && balancers) return "has a load balancer, which is for three masters. Remove it, or add two.";
  if (withRole(plan, "infra").length && !withRole(plan, "worker").length) {
    return "has infra nodes and no worker, so nothing could run your pods. Add a worker.";
  }
  return undefined;
}

/** The masters do the infra nodes' work in a lab that has none, and likewise the workers'. */
export function duties(plan: Plan, { role }: Node): Record<"master" | "infra" | "compute", boolean> {
  const actsAs = (wanted: Node["role"]): boolean =>
    role === wanted || (role === "master" && !withRole(plan, wanted).length);
  return { master: role === "master", infra: actsAs("infra"), compute: actsAs("worker") };
}

export function nodeGroup(plan: Plan, node: Node): string {
  if (node.group) return node.group;
  const has = duties(plan, node);
  const names = (["master", "infra", "compute"] as const).filter((duty) => has[duty]);
  return `node-config-${names.length === 3 ? "all-in-one" : names.join("-")}`;
}

/** The installer starts a router on every infra node. The lab's names lead to the first. */
export function routerOf(plan: Plan): Node {
  return withRole(plan, "infra")[0] ?? masterOf(plan);
}

/** The node whose name the console and the API go by. */
export function frontOf(plan: Plan): Node {
  return withRole(plan, "lb")[0] ?? masterOf(plan);
}
