/** What each host of the cluster does, and which labels it has. Hosts that agree in both are of one kind. */
import { isMap } from "../../common/leaves";
import { DEFAULT_GROUPS } from "../distributions/okd/node-groups";
import { GROUP_NAME, GROUPS, mapsIn } from "./draft";
import type { HostValues } from "./host-values";
import { isTemplate } from "./jinja";

export type Duty = "master" | "infra" | "compute";

export const dutyLabel = (duty: Duty): string => `node-role.kubernetes.io/${duty}=true`;

export interface Member {
  values: HostValues;
  role: "master" | "infra" | "worker";
  /** Inventories before 3.10 have none. */
  group?: string;
  labels: string[];
  /** Whether the cluster's routers may run on it. */
  isInfra: boolean;
}

/** The labels in a map, or in a selector such as `a=b,c=d`. */
export function labelsIn(value: unknown): string[] {
  if (isMap(value)) return Object.entries(value).map((pair) => pair.join("="));
  return typeof value === "string"
    ? (value
        .replace(/[{}"' ]/g, "")
        .replaceAll(":", "=")
        .match(/[^,=!]+=[^,]*/g) ?? [])
    : [];
}

/** The installer joins a group's labels with commas, so one item of the list may hold several. */
export function groupLabels(list: unknown[]): string[] {
  return list.flatMap((item) => (isTemplate(item) ? [] : String(item).split(",")));
}

export const ROUTER_SELECTORS = [
  "openshift_router_selector",
  "openshift_hosted_router_selector",
  "openshift_hosted_infra_selector",
];

function labelsOf(values: HostValues, group: string | undefined, groups: unknown): string[] {
  if (group === undefined) {
    const given = values.filled("openshift_node_labels");
    return isTemplate(given) ? [] : labelsIn(given).filter((label) => !isTemplate(label));
  }
  const own = mapsIn(groups).find(({ name }) => name === group)?.labels;
  if (Array.isArray(own)) return groupLabels(own);
  // A group that the inventory does not define may come from the command line. Its name is all that we know.
  const duties = DEFAULT_GROUPS[group.replace(/-crio$/, "")] ?? (group.includes("infra") ? ["infra"] : []);
  return Array.isArray(duties) ? duties.map(dutyLabel) : [];
}

/** Undefined for a host that is no part of the cluster, such as a load balancer or an NFS server. */
function roleOf({ host }: HostValues): "master" | "worker" | undefined {
  if (host.groups.some((group) => /^(new_)?masters$/.test(group))) return "master";
  return host.groups.some((group) => /^(new_)?nodes$/.test(group)) ? "worker" : undefined;
}

/** The masters come first. */
export function membersOf(hosts: HostValues[]): Member[] {
  const masters = hosts.filter((each) => roleOf(each) === "master");
  const others = hosts.filter((each) => roleOf(each) === "worker");
  const groups = masters[0]?.filled(GROUPS) ?? others[0]?.filled(GROUPS);
  const labelled = [...masters, ...others].map((values) => {
    const name = values.filled(GROUP_NAME);
    const group = typeof name === "string" && name && !isTemplate(name) ? name : undefined;
    return { values, group, labels: labelsOf(values, group, groups) };
  });
  const wanted = labelsIn(ROUTER_SELECTORS.map((name) => masters[0]?.filled(name)).find(Boolean));
  const suitsRouter = ({ labels }: { labels: string[] }): boolean => wanted.every((label) => labels.includes(label));
  const routersAreApart = !labelled.slice(masters.length).every(suitsRouter);
  return labelled.map((member, index): Member => {
    // Before 3.10, region=infra was the installer's own mark of an infra node.
    const isMarked = member.labels.some((label) => label === dutyLabel("infra") || label === "region=infra");
    const isInfra = isMarked || (routersAreApart && suitsRouter(member));
    if (index < masters.length) return { ...member, isInfra, role: "master" };
    return { ...member, isInfra, role: isInfra ? "infra" : "worker" };
  });
}
