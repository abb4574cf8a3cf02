/** The room that the pods of metrics and logging ask for, beyond what OKD itself needs of a node. */
import type { Node, Size } from "../../../common/node";
import type { RaisedSize } from "../../config/sizes";
import { type Plan, withRole } from "../../config/plan";
import { nodesSelectedBy } from "./selectors";
import { routerOf } from "./shape";
import { isOn, LOGGING, METRICS, variables } from "./variables";

/** The sums of the requests in the installer's defaults, rounded up. `selector` places the pod that keeps the data. */
const NEEDS = [
  { component: "metrics", on: METRICS, selector: "openshift_metrics_cassandra_nodeselector", cpus: 0, memoryMiB: 4096 },
  { component: "logging", on: LOGGING, selector: "openshift_logging_es_nodeselector", cpus: 2, memoryMiB: 4096 },
] as const;

/** One node must have the room. It is the router's, unless the selector rules that one out. */
function homeOf(plan: Plan, selector: string): Node {
  const allowed = nodesSelectedBy(plan, selector, variables(plan)[selector]);
  return allowed.find((node) => node === routerOf(plan)) ?? allowed[0] ?? routerOf(plan);
}

export function raisedSize(plan: Plan, node: Node, least: Size): RaisedSize | undefined {
  if (!withRole(plan, "master").length) return undefined;
  const here = NEEDS.filter(({ on, selector }) => isOn(plan, on, false) && homeOf(plan, selector) === node);
  if (!here.length) return undefined;
  const total = (field: "cpus" | "memoryMiB"): number => here.reduce((sum, need) => sum + need[field], least[field]);
  return {
    size: { ...least, cpus: total("cpus"), memoryMiB: total("memoryMiB") },
    components: here.map(({ component }) => component),
    // Whoever uses the installer's own switch may be sizing its pods with the installer's variables too.
    isAdvice: !here.some(({ component }) => plan.install.components.includes(component)),
  };
}
