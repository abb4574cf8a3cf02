/** What is checked on OKD's nodes. */
import { withVariables } from "../../../common/shell";
import type { Plan } from "../../config/plan";
import type { NodeInspection } from "../distribution";
import { readText } from "../files";
import { disabledChecks, DNSMASQ_FILE, variables } from "./variables";

const PACKAGES = ["origin-node", "origin-clients", "origin-hyperkube", "ansible", "dnsmasq", "iptables-services"];

export function inspection(plan: Plan): NodeInspection {
  const all = variables(plan);
  const hasCustomRegistry = "oreg_url" in plan.install.variables;
  const registry = /^[^/]*[.:][^/]*(?=\/)/.exec(String(all.oreg_url))?.[0] ?? "registry-1.docker.io";
  const measuresDisk = !disabledChecks(plan).includes("disk_availability");
  return {
    checks: withVariables(
      { PACKAGES, REGISTRY: registry, PRELOADED: hasCustomRegistry ? "no" : "yes" },
      readText(__dirname, "guest/checks.sh"),
    ),
    evidence: readText(__dirname, "guest/evidence.sh"),
    units: ["origin-node", "dnsmasq"],
    prepared: DNSMASQ_FILE,
    installed: "/etc/origin/node/node-config.yaml",
    leastFreeGB: measuresDisk ? Math.floor(Number(all.openshift_check_min_host_disk_gb)) || 1 : 1,
    portsFrom: {
      master: { tcp: [22, 10250], udp: [4789] },
      joiner: { tcp: [22, Number(all.openshift_master_api_port ?? 8443)], udp: [] },
    },
  };
}
