/** The user's inventory variables that no distribution can follow, since the lab decides them. */
import { isCidr, overlap } from "../../common/addresses";
import type { Problem } from "../../common/errors";
import type { Plan } from "../config/plan";
import type { Distribution } from "./distribution";
import { isTrue, variableProblem } from "./inventory";

const NEVER_SET = /^ansible_(ssh_)?(host|pass|password|private_key_file)$/;

/** Ansible runs on the first master, and reaches every node with the lab's key. */
function accessProblem(name: string, value: unknown, user: string): string | undefined {
  const is = (...allowed: string[]): boolean => allowed.includes(String(value));
  const access = `Ansible logs in to each node as ${user}, with the lab's key, and uses sudo. Remove it.`;
  const wrong = [
    NEVER_SET.test(name),
    /^ansible_(ssh_)?user$/.test(name) && !is(user),
    /^ansible_(ssh_)?port$/.test(name) && !is("22"),
    name === "ansible_connection" && !is("ssh", "smart"),
    /^ansible_(become|sudo)$/.test(name) && !isTrue(value),
    /^ansible_(become|sudo)_user$/.test(name) && !is("root"),
    name === "ansible_become_method" && !is("sudo"),
    /^ansible_ssh_(common_|extra_)?args$/.test(name) && /Proxy|IdentityFile|(^|\s)-[FJilp]/.test(String(value)),
  ];
  return wrong.includes(true) ? `is the lab's own: ${access}` : undefined;
}

/** What to do in place of setting a variable that the kubeadm playbooks get from the lab. */
const KUBERNETES_OWN: Record<string, string> = {
  ansible_python_interpreter: "The nodes have only /usr/bin/python3.",
  master_address: "Set the master's address in nodes.",
  image_repository: "The control plane's images are preloaded under our name.",
  kubernetes_version: "Choose a version with kubernetesVersion.",
  etcd_version: "It follows from kubernetesVersion.",
  coredns_version: "It follows from kubernetesVersion.",
};

function kubernetesProblem(name: string, plan: Plan, distribution: Distribution): string | undefined {
  const value = String(plan.install.variables[name]);
  if (name === "service_range") {
    if (!isCidr(value)) return "must be an IPv4 network, such as 10.96.0.0/12.";
    const others = [plan.network.cidr, distribution.rules.ranges(plan).pod ?? plan.network.cidr];
    const clash = others.find((range) => overlap(range, value));
    return clash && `overlaps ${clash}, which the nodes or the pods have. Choose another.`;
  }
  // The user's own playbooks may mean anything by a variable.
  if (plan.sources.installer) return undefined;
  if (/^(openshift|osm)_/.test(name)) return "is for OKD only. Remove it, or set distribution: okd.";
  if (!Object.hasOwn(KUBERNETES_OWN, name)) return undefined;
  const ours = distribution.installer.variables({ ...plan, install: { ...plan.install, variables: {} } });
  return value === String(ours[name]) ? undefined : `is the lab's own. ${KUBERNETES_OWN[name]} Remove this variable.`;
}

export function variableProblems(plan: Plan, distribution: Distribution): Problem[] {
  return Object.entries(plan.install.variables).flatMap(([name, value]) => {
    let message = accessProblem(name, value, distribution.guest.user);
    if (plan.distribution === "kubernetes") message ??= kubernetesProblem(name, plan, distribution);
    return message ? [{ ...variableProblem(name, message), anyValue: NEVER_SET.test(name) }] : [];
  });
}
