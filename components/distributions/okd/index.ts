/** OKD 3.11 on CentOS 7, installed by openshift-ansible. */
import { LAB } from "../../../common/command";
import { publishedImage } from "../../../common/images";
import type { Node } from "../../../common/node";
import { type Variables, withVariables } from "../../../common/shell";
import { membersOf, type Plan, withRole } from "../../config/plan";
import type { Distribution, NodeInspection } from "../distribution";
import { readText } from "../files";
import { installDigest } from "../installer-inputs";
import { ansibleYaml, group } from "../inventory";
import { drainScript } from "../scripts";
import { raisedSize } from "./component-sizes";
import { coreServices } from "./core-services";
import { dockerDiskScript } from "./disks";
import { dnsmasqSettings, endpoints } from "./host-names";
import { images } from "./images";
import { knownVariable } from "./known-variables";
import { hostVariables } from "./node-groups";
import { OWN_REPOSITORY, packagesScript, preparedImageScript } from "./packages";
import { FILE as PASSWORDS, passwords } from "./passwords";
import { CONTROL_PLANE_WAITS, INITIALIZATION, installPhases } from "./phases";
import { problems, variableProblems, warnings } from "./problems";
import { shapeProblem } from "./shape";
import { client, guestImage, mirrors, uploads } from "./sources";
import {
  disabledChecks,
  DNSMASQ_FILE,
  fixedSettings,
  noProxy,
  proxySettings,
  ranges,
  USER,
  variables,
} from "./variables";

const MASTER_FOLDER = "/etc/origin/master";
const KUBECONFIG = `${MASTER_FOLDER}/admin.kubeconfig`;
const NODE_CONFIG = "/etc/origin/node/node-config.yaml";
const CLIENT = ["oc", `--config=${KUBECONFIG}`];
const PACKAGES = ["origin-node", "origin-clients", "origin-hyperkube", "ansible", "dnsmasq", "iptables-services"];
const LEAST_SIZE = { cpus: 2, memoryMiB: 8192, diskGiB: 30 };
const LEAST_BALANCER_SIZE = { ...LEAST_SIZE, cpus: 1, memoryMiB: 1024 };
const NO_UPLINK =
  "The private hypervisor has no way out, so the nodes cannot reach CentOS's packages. " +
  "Unless a prepared image has them, start the system's libvirtd, or name a local copy in sources.rpms.";

function script(file: string, settings: Variables = {}): string {
  return withVariables(settings, readText(__dirname, "guest", file));
}

function inventory(plan: Plan, joining?: Node): string {
  const masters = withRole(plan, "master");
  const balancers = withRole(plan, "lb");
  const ofHost = (node: Node): object => hostVariables(plan, node);
  const children = {
    masters: group(masters),
    etcd: group(masters),
    ...(balancers.length && { lb: group(balancers, ({ name }) => plan.nodeVariables[name] ?? {}) }),
    nodes: group(joining ? masters : membersOf(plan), ofHost),
    ...(joining && { new_nodes: group([joining], ofHost) }),
  };
  const vars = { openshift_disable_check: [] as string[], ...proxySettings(plan), ...variables(plan) };
  // This list has the user's own in it. It stays the first key, since a changed inventory would not resume a failed run.
  vars.openshift_disable_check = disabledChecks(plan);
  return ansibleYaml(
    { all: { children: { OSEv3: { vars: { ...vars, ...noProxy(plan) }, children } } } },
    plan.install.expressions,
  );
}

function inspection(plan: Plan): NodeInspection {
  const all = variables(plan);
  const hasCustomRegistry = "oreg_url" in plan.install.variables;
  const registry = /^[^/]*[.:][^/]*(?=\/)/.exec(String(all.oreg_url))?.[0] ?? "registry-1.docker.io";
  const measuresDisk = !disabledChecks(plan).includes("disk_availability");
  return {
    checks: script("checks.sh", { PACKAGES, REGISTRY: registry, PRELOADED: hasCustomRegistry ? "no" : "yes" }),
    evidence: script("evidence.sh"),
    units: ["origin-node", "dnsmasq"],
    prepared: DNSMASQ_FILE,
    installed: NODE_CONFIG,
    leastFreeGB: measuresDisk ? Math.floor(Number(all.openshift_check_min_host_disk_gb)) || 1 : 1,
    portsFrom: {
      master: { tcp: [22, 10250], udp: [4789] },
      joiner: { tcp: [22, Number(all.openshift_master_api_port ?? 8443)], udp: [] },
    },
  };
}

export const okd: Distribution = {
  title: "OKD",
  rules: {
    leastSize: { master: LEAST_SIZE, lb: LEAST_BALANCER_SIZE, infra: LEAST_SIZE, worker: LEAST_SIZE },
    raisedSize: (plan, node) => raisedSize(plan, node, LEAST_SIZE),
    ranges,
    shapeProblem,
    problems,
    warnings,
  },
  host: {
    programs: ["git"],
    needsOfficialPulumi: true,
    filledGiB: 10,
    sourceAdvice: `A cluster that needs none of OKD's downloads is: ${LAB} up --stack sandbox`,
    warnings: (plan, { uplink }) => (uplink || plan.sources.rpms ? [] : [NO_UPLINK]),
  },
  image: {
    mirrors,
    base: guestImage,
    script: preparedImageScript,
    ownRepository: `${OWN_REPOSITORY}/repodata/repomd.xml`,
  },
  guest: {
    user: USER,
    runtime: () => "docker",
    tools: ({ sources }) => ({
      busybox: publishedImage("docker.io/library/busybox:1.28.0-glibc", sources.images),
      registry: publishedImage("docker.io/library/registry:2.8.3", sources.images),
    }),
    inspection,
    uploads,
    prepare(plan, node) {
      const DNSMASQ = dnsmasqSettings(plan);
      const resolver = script("resolver.sh", { NAMESERVER: plan.network.dns, DNSMASQ_FILE, DNSMASQ });
      return resolver + packagesScript(plan, node) + dockerDiskScript(plan, node, NODE_CONFIG) + script("prepare.sh");
    },
    images,
  },
  installer: {
    variables,
    problems: variableProblems,
    knownVariable,
    fixedSettings,
    inventory,
    playbooks(plan) {
      const wait = script("wait-for-control-plane.sh", { PORT: String(endpoints(plan).apiPort) });
      const phases = installPhases(plan, wait);
      return {
        prerequisites: { playbook: "playbooks/prerequisites.yml", phases: [INITIALIZATION], waits: [] },
        install: { playbook: "playbooks/deploy_cluster.yml", phases, waits: CONTROL_PLANE_WAITS },
        // Its phases have no restart playbooks that keep to the new node, so it runs again whole.
        join: {
          playbook: "playbooks/openshift-node/scaleup.yml",
          phases: phases.map(({ title, marker }) => ({ title, marker })),
          waits: [],
        },
      };
    },
    drain: (_plan, node) => drainScript(node, CLIENT, ["adm", "drain", "--delete-local-data"]),
  },
  cluster: {
    upkeep: {
      namespaces: ["kube-system", "openshift-sdn", "openshift-node"],
      certificates: [
        ...["ca.crt", "master.server.crt", "admin.crt"].map((name) => `${MASTER_FOLDER}/${name}`),
        ...["client", "server"].map((use) => `/etc/origin/node/certificates/kubelet-${use}-current.pem`),
        "/etc/etcd/server.crt",
      ],
      renewal: `${LAB} start approves a node's new one. For a master's, see docs/guides/certificates.md.`,
      approve: (NODES) => script("approve.sh", { NODES, CLIENT, APPROVE: ["adm", "certificate", "approve"] }),
    },
    hasSccs: true,
    registryStorage(plan, claim) {
      const oc = `${CLIENT.join(" ")} -n default`;
      const set = `${oc} set volume dc/docker-registry --add --overwrite --name=registry-storage`;
      // New variables run the installer again, which puts its emptyDir back. With their hash, this then runs again too.
      const wait = `timeout 600 ${oc} rollout status dc/docker-registry # ${installDigest(plan, variables(plan))}`;
      return { script: `${set} --type=pvc --claim-name=${claim} && ${wait}`, undo: `${set} --type=emptyDir` };
    },
    coreServices: (plan) => coreServices(plan, endpoints(plan)),
  },
  copies: {
    disown: script("disown.sh", { PASSWORDS }),
    lasting: {
      paths: [
        ...["master.server", "admin", "registry"].map((name) => `${MASTER_FOLDER}/${name}.crt`),
        "/etc/etcd/server.crt",
      ],
      days: ({ install: { variables: given } }) =>
        Math.min(
          Number(given.openshift_master_cert_expire_days) || 730,
          Number(given.openshift_hosted_registry_cert_expire_days) || 730,
          Number(given.etcd_ca_default_days) || 1825,
        ),
    },
  },
  access: {
    caFolder: MASTER_FOLDER,
    passwords,
    endpoints,
    client: (plan) => ({ programs: client(plan), name: "oc", masterKubeconfig: KUBECONFIG }),
  },
};
