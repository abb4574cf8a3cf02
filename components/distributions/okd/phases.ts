/** The phases of deploy_cluster.yml. A restart playbook runs its own phase and stops, so each needs all that follows. */
import type { Phase } from "../../../common/playbook";
import { type Plan, withRole } from "../../config/plan";
import { isOn } from "./variables";

/** The title in `INSTALLER STATUS`, the name in the task that opens the phase, and its playbook. */
type Row = [title: string, task: string, playbook: string, switchedBy?: string, unset?: boolean];

const CORE: Row[] = [
  ["Node Bootstrap Preparation", "Node Bootstrap Preparation", "openshift-node/bootstrap.yml"],
  ["etcd Install", "etcd install", "openshift-etcd/config.yml"],
  ["Load Balancer Install", "load balancer install", "openshift-loadbalancer/config.yml"],
  ["Master Install", "Master install", "openshift-master/config.yml"],
  ["Master Additional Install", "Master Additional install", "openshift-master/additional_config.yml"],
  ["Node Join", "Node Join", "openshift-node/join.yml"],
];

// prettier-ignore
const COMPONENTS: Row[] = [
  ["Hosted Install", "Hosted install", "openshift-hosted/config.yml"],
  ["Cluster Monitoring Operator", "Cluster Monitoring Operator", "openshift-monitoring/config.yml", "openshift_cluster_monitoring_operator_install", true],
  ["Openshift Metering", "Openshift Metering", "openshift-metering/config.yml", "openshift_metering_install"],
  ["Web Console Install", "Web Console install", "openshift-web-console/config.yml", "openshift_web_console_install", true],
  ["Console Install", "Console install", "openshift-console/config.yml", "openshift_console_install", true],
  ["Metrics Install", "Metrics install", "openshift-metrics/config.yml", "openshift_metrics_install_metrics"],
  ["metrics-server Install", "metrics-server install", "metrics-server/config.yml", "openshift_metrics_server_install"],
  ["Logging Install", "Logging install", "openshift-logging/config.yml", "openshift_logging_install_logging"],
  ["Monitor Availability", "Monitor Availability", "openshift-monitor-availability/config.yml", "openshift_monitor_availability_install"],
  ["Service Catalog Install", "Service Catalog install", "openshift-service-catalog/config.yml", "openshift_enable_service_catalog", true],
  ["OLM Install", "OLM install", "olm/config.yml", "openshift_enable_olm"],
  ["Management Install", "Management install", "openshift-management/config.yml", "openshift_management_install_management"],
  ["Descheduler Install", "Descheduler install", "openshift-descheduler/config.yml", "openshift_descheduler_install"],
  ["Node Problem Detector Install", "Node Problem Detector install", "openshift-node-problem-detector/config.yml", "openshift_node_problem_detector_install"],
  ["Auto-heal Install", "Auto-heal install", "openshift-autoheal/config.yml", "openshift_autoheal_deploy"],
  ["Cluster Auto Scaler Install", "Cluster Auto Scaler install", "openshift-cluster-autoscaler/config.yml", "openshift_cluster_autoscaler_install"],
];

export const PHASE_SWITCHES = COMPONENTS.flatMap(([, , , name]) => name ?? []);

function phase(title: string, task: string): Phase {
  return { title, marker: `TASK [Set ${task} 'In Progress']` };
}

/** Every playbook opens with it. */
export const INITIALIZATION = phase("Initialization", "install initialization");

/** The installer's own waits, 18 minutes and 5 for each API group, and ours before a retry. */
export const CONTROL_PLANE_WAITS = [
  "Wait for all control plane pods",
  "Wait for APIs",
  "waiting for the control plane",
];

function chained(rows: Row[], last: string[]): Phase[] {
  return rows.map(([title, task], index) => ({
    ...phase(title, task),
    resume: [...rows.slice(index).map((row) => row[2]), ...last].map((playbook) => `playbooks/${playbook}`),
  }));
}

export function installPhases(plan: Plan, waitForControlPlane: string): Phase[] {
  const enabled = COMPONENTS.filter(([, , , name, unset = false]) => !name || isOn(plan, name, unset));
  const core = CORE.filter(([title]) => title !== "Load Balancer Install" || withRole(plan, "lb").length);
  return [
    INITIALIZATION,
    // Its restart playbook has stricter checks than the install, so the install starts again instead.
    phase("Health Check", "Health Check"),
    ...chained(core, ["openshift-master/components.yml"]).map((each) =>
      each.title === "Master Install" ? { ...each, settle: waitForControlPlane } : each,
    ),
    ...chained(enabled, []),
  ];
}
