/** The selectors that place pods, held against the labels that the node groups give. */
import type { Problem } from "../../../common/errors";
import { isMap } from "../../../common/leaves";
import type { Node } from "../../../common/node";
import { membersOf, type Plan } from "../../config/plan";
import { isTemplated } from "../expressions";
import { variableProblem } from "../inventory";
import { groupProblems, groupsOf, roleLabel } from "./node-groups";
import { nodeGroup, shapeProblem } from "./shape";
import { variables } from "./variables";

/** The variables that place the pods of something that the lab can install. */
const SELECTORS = [
  /^(osm_default_node|template_service_broker|ansible_service_broker_node)_selector$/,
  /^openshift_(hosted_(infra|router|registry)|router|registry)_selector$/,
  /^openshift_(cluster_monitoring_operator|cluster_autoscaler|metrics_server|descheduler_cronjob)_node_selector$/,
  /^openshift_((web_)?console_nodeselector|management_nodeselector|build(defaults|overrides)_nodeselectors)$/,
  // Fluentd's is left out, since the installer gives the nodes that label.
  /^openshift_(logging_(es|kibana|curator)(_ops)?|metrics_(hawkular|cassandra|heapster|schema_job))_nodeselector$/,
];

/** A map, `a=b,c=d`, or a map as text. Other kinds of term, such as `a!=b`, are not judged, and neither is Jinja. */
function wantedLabels(plan: Plan, name: string, selector: unknown): string[] {
  if (isMap(selector)) {
    const terms = Object.entries(selector).map((pair) => pair.join("="));
    return terms.filter((term) => !isTemplated(plan, name, term));
  }
  if (isTemplated(plan, name, selector ?? "")) return [];
  const text = String(selector ?? "").replace(/[{}"' ]/g, "");
  const terms = text.replaceAll(":", "=").split(",");
  return terms.filter((term) => /^[^=!]+=[^=]*$/.test(term));
}

/** The nodes that a selector in the variable of this name may choose. */
export function nodesSelectedBy(plan: Plan, name: string, selector: unknown): Node[] {
  const groups = groupsOf(plan);
  const wanted = wantedLabels(plan, name, selector);
  return membersOf(plan).filter((node) => {
    const labels = [
      ...(groups?.get(nodeGroup(plan, node)) ?? []),
      `kubernetes.io/hostname=${node.fqdn}`,
      `kubernetes.io/hostname=${node.name}`,
      "beta.kubernetes.io/os=linux",
      "beta.kubernetes.io/arch=amd64",
    ];
    return wanted.every((label) => labels.includes(label));
  });
}

function selectorsOf(plan: Plan): { name: string; key: string; selector: unknown }[] {
  const all = variables(plan);
  const ROUTERS = "openshift_hosted_routers";
  const routers: unknown[] = Array.isArray(all[ROUTERS]) ? all[ROUTERS] : [];
  const selectors = Object.entries(all)
    .filter(([name]) => SELECTORS.some((pattern) => pattern.test(name)))
    .map(([name, selector]) => ({ name, key: name, selector }));
  for (const [index, router] of routers.entries()) {
    if (isMap(router))
      selectors.push({ name: ROUTERS, key: `${ROUTERS}.${index}.selector`, selector: router.selector });
  }
  return selectors;
}

function labelsAreKnown(plan: Plan): boolean {
  const groups = plan.install.variables.openshift_node_groups;
  const labels = Array.isArray(groups) ? groups.filter(isMap).map((group) => group.labels) : [];
  return !shapeProblem(plan) && !groupProblems(plan).length && !isTemplated(plan, "openshift_node_groups", labels);
}

/** A selector that matches no node passes every early check, and leaves its pods pending at the install's end. */
export function selectorProblems(plan: Plan): Problem[] {
  if (!labelsAreKnown(plan)) return [];
  const message = `asks for labels that no node has. Use ${roleLabel("infra")}, or set labels in openshift_node_groups.`;
  return selectorsOf(plan)
    .filter(({ name, selector }) => !nodesSelectedBy(plan, name, selector).length)
    .map(({ key }) => variableProblem(key, message));
}

/** The installer's default for projects asks for the compute label. The install passes without it. */
export function selectorWarnings(plan: Plan): Problem[] {
  const name = "osm_default_node_selector";
  const label = roleLabel("compute");
  if (name in plan.install.variables || !labelsAreKnown(plan) || nodesSelectedBy(plan, name, label).length) return [];
  const message = `gives no node the label ${label}, so your projects' pods would stay pending. Add it, or set ${name}.`;
  return [variableProblem("openshift_node_groups", message)];
}
