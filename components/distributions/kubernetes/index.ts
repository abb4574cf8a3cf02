/** A kubeadm cluster on Debian, from Debian's and conda-forge's packages alone. */
import { fileFrom } from "../../../common/artefact";
import { SEED_SCRIPT } from "../../../common/cloud-init";
import type { Problem } from "../../../common/errors";
import { publishedImage } from "../../../common/images";
import type { Node } from "../../../common/node";
import type { Phase } from "../../../common/playbook";
import { withVariables } from "../../../common/shell";
import { joinersOf, masterOf, type Plan, withRole } from "../../config/plan";
import { type Distribution, INSTALLER_FOLDER } from "../distribution";
import { readText } from "../files";
import { ansibleYaml, group } from "../inventory";
import { drainScript } from "../scripts";
import { client, guestImage, images, installer, REPOSITORY, tools } from "./artefacts";
import { DEFAULT_VERSION, releaseOf } from "./releases";

const USER = "debian";
const KUBECONFIG = "/etc/kubernetes/admin.conf";
const KUBELET_UNIT = "/etc/systemd/system/kubelet.service";
const KUBELET_CERTIFICATE = "/var/lib/kubelet/pki/kubelet-client-current.pem";
const POD_RANGE = "10.244.0.0/16";
const SERVICE_RANGE = "10.96.0.0/12";
const MASTER_SIZE = { cpus: 2, memoryMiB: 3072, diskGiB: 10 };
const WORKER_SIZE = { cpus: 1, memoryMiB: 2048, diskGiB: 10 };

const JOIN: Phase = { title: "Node Join", marker: "PLAY [Node Join]", resume: ["join.yml"] };
const MASTER: Phase = { title: "Master Install", marker: "PLAY [Master Install]" };

/** A node's pod range follows from its own address, so that adding a node moves no other. */
function podRangeOf({ address }: Node): string {
  return `10.244.${address.split(".")[3]}.0/24`;
}

function variables(plan: Plan): Record<string, unknown> {
  const { versions } = releaseOf(plan);
  return {
    ansible_user: USER,
    ansible_become: true,
    ansible_python_interpreter: "/usr/bin/python3",
    master_address: masterOf(plan).address,
    service_range: SERVICE_RANGE,
    image_repository: REPOSITORY,
    kubernetes_version: `v${versions.kubernetes}`,
    etcd_version: versions.etcd,
    coredns_version: versions.coredns,
    ...plan.install.variables,
  };
}

/** What every node gets alike, and so a prepared image too. */
function commonScript(plan: Plan): string {
  const { versions, runtime } = releaseOf(plan);
  return withVariables(
    { PAUSE_IMAGE: `${REPOSITORY}/pause:${versions.pause}`, TUNE: readText(__dirname, "guest/tune-for-emulation.sh") },
    readText(__dirname, "guest/lighten.sh") + readText(__dirname, "guest", runtime, "prepare.sh"),
  );
}

function prepare(plan: Plan, node: Node): string {
  const { runtime, cniVersion, kubeletFlags } = releaseOf(plan);
  return withVariables(
    {
      NAMESERVER: plan.network.dns,
      RUNTIME: runtime,
      CNI_VERSION: cniVersion,
      KUBELET_FLAGS: kubeletFlags,
      POD_RANGE,
      OWN_POD_RANGE: podRangeOf(node),
    },
    readText(__dirname, "guest/prepare.sh") + commonScript(plan),
  );
}

function shapeProblem(plan: Plan): string | undefined {
  const [, ...extra] = withRole(plan, "master", "lb").map(({ name }) => name);
  if (!extra.length) return undefined;
  return `has more than one master, or a load balancer, which only OKD can have. Remove ${extra.join(" and ")}, or set distribution: okd.`;
}

function problems(plan: Plan): Problem[] {
  const found: Problem[] = [];
  const okdOnly = "is for OKD only. Remove it, or set distribution: okd.";
  if (plan.install.components.length) found.push({ key: "install.components", message: okdOnly });
  if (plan.sources.rpms) found.push({ key: "sources.rpms", message: okdOnly });
  for (const node of plan.nodes) {
    const first = plan.nodes.find((other) => podRangeOf(other) === podRangeOf(node));
    if (!first || first.address === node.address) continue;
    const message = `ends in the same number as ${first.name}'s, and that number picks its pods' range. Choose another.`;
    found.push({ key: `nodes.${node.name}.address`, message });
  }
  return found;
}

function quickBootScript(): string {
  const variables = { SEED_SCRIPT, EARLY_INIT: readText(__dirname, "guest/early-init.sh") };
  return withVariables(variables, readText(__dirname, "guest/quick-boot.sh"));
}

export const kubernetes: Distribution = {
  title: "Kubernetes",
  rules: {
    leastSize: { master: MASTER_SIZE, lb: WORKER_SIZE, infra: WORKER_SIZE, worker: WORKER_SIZE },
    ranges: () => ({ pod: POD_RANGE, service: SERVICE_RANGE }),
    shapeProblem,
    problems,
  },
  host: {
    programs: ["mmdebstrap", "newuidmap", "fakeroot", "sfdisk", "mke2fs"],
    needsOfficialPulumi: false,
    filledGiB: 2,
    warnings: () => [],
  },
  image: {
    mirrors: () => [],
    base: (plan) =>
      plan.sources.guestImage
        ? fileFrom("guest image", plan.sources.guestImage, plan.sources.guestImageSha256)
        : guestImage(releaseOf(plan)),
    script: (plan) => commonScript(plan) + quickBootScript(),
  },
  guest: {
    user: USER,
    runtime: (plan) => releaseOf(plan).runtime,
    tools: (plan) => tools(releaseOf(plan)),
    inspection: () => ({
      checks: "",
      evidence: readText(__dirname, "guest/evidence.sh"),
      units: ["kubelet"],
      prepared: KUBELET_UNIT,
      installed: "/etc/kubernetes/kubelet.conf",
      leastFreeGB: 1,
      portsFrom: { master: { tcp: [22, 10250], udp: [] }, joiner: { tcp: [22, 6443], udp: [] } },
    }),
    uploads({ sources }, node) {
      const content = sources.installer ? fileFrom("playbooks", sources.installer) : installer;
      return node.role === "master" ? [{ name: "installer", content, path: INSTALLER_FOLDER }] : [];
    },
    prepare,
    images: (plan, node) => [
      ...images(releaseOf(plan), node.role),
      ...[...new Set(plan.extraImages)].map((name) => publishedImage(name, plan.sources.images)),
    ],
  },
  installer: {
    variables,
    fixedSettings: (plan) => ({
      kubernetesVersion: plan.kubernetesVersion ?? DEFAULT_VERSION,
      "install.variables.service_range": String(variables(plan).service_range),
    }),
    inventory(plan, joining) {
      const own = ({ name }: Node): object => plan.nodeVariables[name] ?? {};
      const workers = joining ? [joining] : joinersOf(plan);
      const children = { masters: group([masterOf(plan)], own), workers: group(workers, own) };
      return ansibleYaml({ all: { vars: variables(plan), children } }, plan.install.expressions);
    },
    playbooks: () => ({
      prerequisites: { playbook: "prerequisites.yml", phases: [], waits: [] },
      install: { playbook: "deploy_cluster.yml", phases: [MASTER, JOIN], waits: ["Start the control plane"] },
      join: { playbook: "join.yml", phases: [JOIN], waits: [] },
    }),
    drain: (plan, node) =>
      drainScript(node, ["kubectl", `--kubeconfig=${KUBECONFIG}`], ["drain", releaseOf(plan).drainFlag]),
    // A kubelet may not give itself a role.
    labels: ({ role }): Record<string, string> => (role === "infra" ? { "node-role.kubernetes.io/infra": "true" } : {}),
  },
  cluster: {
    upkeep: {
      namespaces: ["kube-system"],
      certificates: ["/etc/kubernetes/pki/ca.crt", "/etc/kubernetes/pki/apiserver.crt", KUBELET_CERTIFICATE],
      renewal:
        "Run kubeadm certs renew all on the master (on 1.17: kubeadm alpha certs), and then stop and start the lab.",
    },
  },
  copies: {
    disown: "",
    renewal: {
      check: withVariables({ KUBELET_CERTIFICATE }, readText(__dirname, "guest/renew.sh")),
      giveCertificate: withVariables({ KUBELET_CERTIFICATE }, readText(__dirname, "guest/give-certificate.sh")),
    },
  },
  access: {
    caFolder: "/etc/kubernetes/pki",
    passwords: () => undefined,
    endpoints: (plan) => ({ apiPort: 6443, router: masterOf(plan), routeDomain: `apps.${plan.domain}`, routes: [] }),
    client: (plan) => ({
      programs: plan.sources.client ? fileFrom("kubectl client", plan.sources.client) : client(releaseOf(plan)),
      name: "kubectl",
      masterKubeconfig: KUBECONFIG,
    }),
  },
};
