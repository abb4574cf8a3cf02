/** A registry that every node trusts: the lab's own on the master, or an external one that the user names. */
import type { RegistryFacts } from "../../../common/addons/registry";
import { publishedImage } from "../../../common/images";
import type { Problem } from "../../../common/errors";
import { type KubeObject, namespace } from "../../../common/kube-object";
import { type Variables, withVariables } from "../../../common/shell";
import { masterOf, membersOf, type Plan } from "../../config/plan";
import { readCertificates, readText } from "../../distributions/files";
import { checkScript } from "../../distributions/scripts";
import type { Addon, NodeStep, Parts, PlannedLab } from "../addon";
import { account, deployment, grant, type Pod, useScc } from "../objects";

const NAMESPACE = "lab-registry";
const PORT = 5000;
const FOLDER = "/var/lib/okd-lab/registry";
const PROBE = "okd-lab/probe:latest";

/**
 * An external registry's steps have other names than the lab's, so that a failed check leaves the lab's registry as it
 * is. Built labs have this prefix in their resources' names.
 */
const EXTERNAL_STEP_PREFIX = "own-";

type Settings = NonNullable<Plan["addons"]["registry"]>;

/** The layout that Docker's and containerd's mirrors and KubeSphere all expect. */
function withoutHost(name: string): string {
  return name.slice(name.indexOf("/") + 1);
}

function script(file: string, variables: Variables): string {
  return withVariables(variables, readText(__dirname, "../port.sh") + readText(__dirname, file));
}

/** The steps that check and trust a registry. Without `access.CA`, a node trusts the cluster's CA. */
function nodeSteps(
  { plan, distribution }: PlannedLab,
  url: string,
  image: string,
  access: { CA?: string; LOGIN: string },
): { check: NodeStep; trust: NodeStep } {
  const [SCHEME = "", HOST = ""] = url.split("://");
  const common = { when: "prepared" as const, nodes: membersOf(plan), secret: access.LOGIN !== "" };
  const trustScript = (more: Variables): string =>
    script("trust.sh", { RUNTIME: distribution.guest.runtime(plan), SCHEME, HOST, ...more });
  const check = checkScript(plan, script("check.sh", { SCHEME, HOST, IMAGE: image, ...access }));
  const trust = trustScript({ ...access, ACTION: "make" });
  const undo = trustScript({ LOGIN: "", ACTION: "remove" });
  return {
    check: { ...common, name: "check", what: "reach the registry from every node", script: check, isCheck: true },
    trust: { ...common, name: "trust", what: "trust the registry", subject: url, script: trust, undo },
  };
}

function externalRegistry(settings: Settings, lab: PlannedLab): Parts<RegistryFacts> {
  const { url = "", caFile, user, password, images } = settings;
  const LOGIN = user ? Buffer.from(`${user}:${password}`).toString("base64") : "";
  const CA = readCertificates(caFile);
  const { check, trust } = nodeSteps(lab, url, withoutHost(images[0] ?? ""), { CA, LOGIN });
  const noCertificate = `addons.registry.caFile is ${caFile}, where there is no certificate in PEM form. Correct it.`;
  const host = new URL(url).host;
  return {
    images: () => [],
    fileProblems: caFile && !CA ? [noCertificate] : [],
    steps: [check, trust].map((step) => ({ ...step, name: EXTERNAL_STEP_PREFIX + step.name })),
    objects: [],
    facts: { host },
    outputs: { registry: host },
  };
}

function objects({ plan, distribution }: PlannedLab): KubeObject[][] {
  const user = account("registry", NAMESPACE);
  const container = {
    name: "registry",
    image: distribution.guest.tools(plan).registry.name,
    command: ["registry", "serve", "/lab/config.yml"],
    volumeMounts: [{ name: "lab", mountPath: "/lab" }],
    // SELinux keeps any other container out of a folder of the node.
    securityContext: { privileged: distribution.cluster.hasSccs === true, runAsUser: 0 },
  };
  const pod: Pod = {
    nodeName: masterOf(plan).fqdn,
    hostNetwork: true,
    serviceAccountName: "registry",
    terminationGracePeriodSeconds: 1,
    containers: [container],
    volumes: [{ name: "lab", hostPath: { path: FOLDER } }],
  };
  const rights = distribution.cluster.hasSccs ? grant("Role", "privileged", user, [useScc("privileged")]) : [];
  return [[namespace(NAMESPACE)], [user, ...rights], [deployment("registry", NAMESPACE, pod)]];
}

function labRegistry(settings: Settings, lab: PlannedLab): Parts<RegistryFacts> {
  const { plan, distribution } = lab;
  const master = masterOf(plan);
  // By address, so that a workstation needs no hosts entry.
  const host = `${master.address}:${PORT}`;
  const { busybox, registry } = distribution.guest.tools(plan);
  const copies = settings.images.map((name) => ({
    image: publishedImage(name, plan.sources.images),
    as: withoutHost(name),
  }));
  const place = {
    FOLDER,
    PORT: String(PORT),
    ADDRESS: master.address,
    FQDN: master.fqdn,
    CA_FOLDER: distribution.access.caFolder,
  };
  const server = (ACTION: string): string => script("server.sh", { ...place, ACTION });
  const { check, trust } = nodeSteps(lab, `https://${host}`, PROBE, { LOGIN: "" });
  return {
    images: (node) => (node === master ? [registry] : []),
    otherImages: [busybox, ...copies.map(({ image }) => image)],
    steps: [
      {
        name: "server",
        what: "prepare the registry",
        when: "installed",
        nodes: [master],
        script: server("make"),
        undo: server("remove"),
      },
      { ...trust, when: "installed" },
      { ...check, when: "proved" },
    ],
    objects: objects(lab),
    facts: { host, own: { namespace: NAMESPACE, probe: { image: busybox, as: PROBE }, copies } },
    outputs: { registry: host },
  };
}

export const registry: Addon<"registry", RegistryFacts> = {
  holds: { server: { losses: ["the registry add-on loses all its images"] } },

  problems({ url, caFile, user, password, images }) {
    const problems: Problem[] = [];
    const add = (key: string, message: string): unknown => problems.push({ key: `addons.registry.${key}`, message });
    if (!url && (caFile || user || password)) {
      add("url", "is needed with caFile, user and password, which are for a registry of your own.");
    }
    if (password && !user) add("user", "is missing. Set it, or remove password.");
    if (user && !password) {
      add("password", "is missing. Run pulumi config set --secret --path addons.registry.password, or remove user.");
    }
    const twin = images.find((name) => images.find((other) => withoutHost(other) === withoutHost(name)) !== name);
    if (twin) add("images", `has ${twin}, which would take the place of another image in the registry. Remove one.`);
    return problems;
  },
  parts: (settings, lab) => (settings.url ? externalRegistry(settings, lab) : labRegistry(settings, lab)),
};
