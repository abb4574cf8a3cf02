import type { Image } from "../../../common/artefact";
import { publishedImage } from "../../../common/images";
import type { Node } from "../../../common/node";
import type { Plan } from "../../config/plan";
import { duties } from "./shape";
import { BROKER_IMAGE, isOn, LOGGING, METRICS, OAUTH_PROXY_IMAGE } from "./variables";

const origin = (component: string): string => `quay.io/openshift/origin-${component}:v3.11`;

const NODE_EXPORTER_IMAGE = "docker.io/openshift/prometheus-node-exporter:v0.16.0";

const MONITORING = "openshift_cluster_monitoring_operator_install";
const CATALOG = "openshift_enable_service_catalog";
const HAWKULAR_AGENT = "openshift_metrics_install_hawkular_agent";
const EVENT_ROUTER = "openshift_logging_install_eventrouter";

/** The installer takes every other switch as on unless it is set. */
const OFF_UNLESS_SET = [METRICS, HAWKULAR_AGENT, LOGGING, EVENT_ROUTER];

interface Row extends Pick<Image, "optional" | "ifMissing"> {
  on: "all" | keyof ReturnType<typeof duties>;
  names: string[];
  /** The inventory's variables that must all be on. */
  switches?: string[];
}

function monitoring(on: Row["on"], name: string, ifMissing: string): Row {
  return { on, names: [name], switches: [MONITORING], ifMissing };
}

const WITHOUT_PROXY =
  "The pods that it guards will not become ready: monitoring's web pages, Kibana and Elasticsearch.";

const IMAGES: Row[] = [
  { on: "all", names: ["pod", "node", "deployer"].map(origin) },
  { on: "master", names: [origin("control-plane"), "quay.io/coreos/etcd:v3.2.32"] },
  { on: "infra", names: [origin("haproxy-router")], switches: ["openshift_hosted_manage_router"] },
  { on: "infra", names: [origin("docker-registry")], switches: ["openshift_hosted_manage_registry"] },
  { on: "master", names: [origin("web-console")], switches: ["openshift_web_console_install"] },
  { on: "master", names: [origin("console")], switches: ["openshift_console_install"] },
  { on: "infra", names: [origin("metrics-server")], switches: ["openshift_metrics_server_install"] },
  {
    on: "master",
    names: ["registry.access.redhat.com/openshift3/registry-console:v3.11"],
    switches: ["openshift_hosted_manage_registry_console"],
  },
  {
    on: "infra",
    // These tags are compiled into the operator.
    names: [
      origin("cluster-monitoring-operator"),
      "quay.io/coreos/prometheus-operator:v0.23.2",
      "quay.io/coreos/prometheus-config-reloader:v0.23.2",
      "quay.io/coreos/configmap-reload:v0.0.1",
      "quay.io/coreos/kube-state-metrics:v1.3.1",
    ],
    switches: [MONITORING],
  },
  // Other images of docker.io/openshift have gone, and the installer waits for none of these four.
  monitoring("infra", "docker.io/openshift/prometheus:v2.3.2", "Monitoring will have no Prometheus."),
  monitoring("infra", "docker.io/openshift/prometheus-alertmanager:v0.15.2", "Monitoring will have no Alertmanager."),
  monitoring("infra", OAUTH_PROXY_IMAGE, WITHOUT_PROXY),
  { on: "infra", names: ["docker.io/grafana/grafana:5.2.1"], switches: [MONITORING] },
  { on: "all", names: ["quay.io/coreos/kube-rbac-proxy:v0.3.1"], switches: [MONITORING] },
  monitoring("all", NODE_EXPORTER_IMAGE, "Monitoring will have no metrics of the nodes."),
  { on: "master", names: [origin("service-catalog")], switches: [CATALOG] },
  { on: "master", names: [origin("template-service-broker")], switches: [CATALOG, "template_service_broker_install"] },
  { on: "infra", names: [BROKER_IMAGE], switches: [CATALOG, "ansible_service_broker_install"] },
  // The pods of metrics and logging may run on any node, and the installer waits for none of them.
  {
    on: "all",
    names: ["cassandra", "hawkular-metrics", "heapster", "schema-installer"].map((part) => origin(`metrics-${part}`)),
    switches: [METRICS],
    ifMissing: "Hawkular's metrics will not work.",
  },
  {
    on: "all",
    names: [origin("metrics-hawkular-openshift-agent")],
    switches: [METRICS, HAWKULAR_AGENT],
    ifMissing: "Hawkular will have no agent on the nodes.",
  },
  {
    on: "all",
    names: ["curator5", "elasticsearch5", "fluentd", "kibana5"].map((part) => origin(`logging-${part}`)),
    switches: [LOGGING],
    ifMissing: "Logging will not work.",
  },
  { on: "all", names: [OAUTH_PROXY_IMAGE], switches: [LOGGING], ifMissing: WITHOUT_PROXY },
  {
    on: "all",
    names: [origin("logging-eventrouter")],
    switches: [LOGGING, EVENT_ROUTER],
    ifMissing: "Logging will not have the cluster's events.",
  },
  { on: "compute", names: [origin("docker-builder")], optional: true },
  { on: "all", names: [origin("recycler")], optional: true },
];

export const IMAGE_SWITCHES = IMAGES.flatMap(({ switches = [] }) => switches);

/** The images of every component, whether it is on or not. */
export function allImageNames(): string[] {
  return IMAGES.flatMap(({ names }) => names);
}

export function images(plan: Plan, node: Node): Image[] {
  if (node.role === "lb") return [];
  const here = { all: true, ...duties(plan, node) };
  const isSwitchedOn = (name: string): boolean => isOn(plan, name, !OFF_UNLESS_SET.includes(name));
  const wanted = IMAGES.filter(({ on, switches = [] }) => here[on] && switches.every(isSwitchedOn));
  const extra: Row = { on: "all", names: plan.extraImages };
  const all = [...wanted, extra].flatMap(({ names, optional, ifMissing }) =>
    names.map((name) => ({
      ...publishedImage(name, plan.sources.images),
      ...(optional && { optional }),
      ...(ifMissing && { ifMissing }),
    })),
  );
  return [...new Map(all.map((image) => [image.name, image])).values()];
}
