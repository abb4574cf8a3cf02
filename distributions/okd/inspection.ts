/** What is checked for OKD beyond the config's own rules. */
import { isMap } from "../../plan/is-map";
import type { Plan } from "../../plan/plan";
import { withVariables } from "../../plan/shell";
import type { NodeInspection } from "../distribution";
import { readText } from "../files";
import { disabledChecks, DNSMASQ_FILE, variables } from "./variables";

const PACKAGES = ["origin-node", "origin-clients", "origin-hyperkube", "ansible", "dnsmasq", "iptables-services"];

export function inspection(plan: Plan): NodeInspection {
  const set = variables(plan);
  const ownRegistry = "oreg_url" in plan.install.variables;
  const registry = /^[^/]*[.:][^/]*(?=\/)/.exec(String(set.oreg_url))?.[0] ?? "registry-1.docker.io";
  const measuresDisk = !String(set.openshift_disable_check ?? disabledChecks(plan)).includes("disk_availability");
  return {
    checks: withVariables(
      { PACKAGES, REGISTRY: registry, PRELOADED: ownRegistry ? "no" : "yes" },
      readText(__dirname, "guest/checks.sh"),
    ),
    evidence: readText(__dirname, "guest/evidence.sh"),
    units: ["origin-node", "dnsmasq"],
    prepared: DNSMASQ_FILE,
    installed: "/etc/origin/node/node-config.yaml",
    leastFreeGB: measuresDisk ? Math.floor(Number(set.openshift_check_min_host_disk_gb)) || 1 : 1,
    portsFrom: {
      master: { tcp: [22, 10250], udp: [4789] },
      joiner: { tcp: [22, Number(set.openshift_master_api_port ?? 8443)], udp: [] },
    },
  };
}

const SELECTOR =
  /^(osm_default_node_|openshift_(hosted_(infra|router|registry)_|router_|registry_|(web_)?console_node|cluster_monitoring_operator_node_))selector$/;
const LABEL = /^(node-role\.kubernetes\.io\/(master|infra|compute)=true|(beta\.)?kubernetes\.io\/\w+=.*)$/;

/** A selector that matches no node passes every early check, and leaves its pods pending at the install's end. */
export function objections({ install: { variables: given } }: Plan): string[] {
  if ("openshift_node_groups" in given) return [];
  return Object.entries(given)
    .filter(([name]) => SELECTOR.test(name))
    .flatMap(([name, value]) => {
      const labels = isMap(value)
        ? Object.entries(value).map((pair) => pair.join("="))
        : String(value ?? "")
            .replace(/[{}"' ]/g, "")
            .replaceAll(":", "=")
            .split(",");
      return labels
        .filter((label) => label && !LABEL.test(label))
        .map(
          (label) =>
            `install.variables.${name} asks for the label ${label}, which no node has. ` +
            "Use node-role.kubernetes.io/infra=true, or set labels in openshift_node_groups.",
        );
    });
}
