/** Judges the user's inventory variables and expressions, and each node's own, by the lab's rules and the distribution's. */
import { isCidr, overlap } from "../../common/addresses";
import type { Problem } from "../../common/errors";
import { leavesOf } from "../../common/leaves";
import type { Node } from "../../common/node";
import { installFilesOf } from "../config/install-files";
import type { Plan } from "../config/plan";
import type { Distribution, KnownVariable } from "./distribution";
import { fileNameIn, isExpression, isTemplated } from "./expressions";
import { ACCESS } from "./idle-variables";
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

/** The problems of the variables that a plan has, each under the key `install.variables.NAME`. */
function judged(plan: Plan, distribution: Distribution, node?: Node): Problem[] {
  const common = Object.entries(plan.install.variables).flatMap(([name, value]) => {
    let message = accessProblem(name, value, distribution.guest.user);
    if (plan.distribution === "kubernetes") message ??= kubernetesProblem(name, plan, distribution);
    return message ? [{ ...variableProblem(name, message), anyValue: NEVER_SET.test(name) }] : [];
  });
  const all = [...common, ...(distribution.installer.problems?.(plan, node) ?? []), ...absentFiles(plan)];
  // One problem for a key is enough, and the first is the most particular.
  return all.filter(({ key }, index) => all.findIndex((other) => other.key === key) === index);
}

/** The paths in the inventory's folder at which `install.files` puts nothing. */
function absentFiles(plan: Plan): Problem[] {
  const named = leavesOf(plan.install.variables).flatMap(({ path, value }) => {
    const file = fileNameIn(plan, String(path[0]), String(value));
    return file ? [{ key: path.join("."), file }] : [];
  });
  if (!named.length) return [];
  const { files, problems, isPartial } = installFilesOf(plan);
  if (isPartial || problems.length) return [];
  return named
    .filter(({ file }) => ![...files.keys()].some((name) => `${name}/`.startsWith(`${file}/`)))
    .map(({ key, file }) => variableProblem(key, `names the file ${file}, which install.files lacks. Add it there.`));
}

function knownVariable(name: string, plan: Plan, distribution: Distribution): KnownVariable | undefined {
  const value = plan.install.variables[name];
  if (ACCESS.some((pattern) => pattern.test(name))) return { part: value, isOfCluster: false };
  if (plan.distribution !== "kubernetes") return distribution.installer.knownVariable?.(name, value);
  const isOwn = name === "service_range" || (!plan.sources.installer && Object.hasOwn(KUBERNETES_OWN, name));
  return isOwn ? { part: value, isOfCluster: true } : undefined;
}

/** The name of the variable that a problem is about, if it is about one. */
function variableOf({ key }: Problem): string {
  return /^install\.variables\.(\w+)/.exec(key)?.[1] ?? "";
}

function movedTo(section: string, problem: Problem): Problem {
  return { ...problem, key: problem.key.replace("install.variables", () => section) };
}

function ofLab(plan: Plan, distribution: Distribution): Problem[] {
  const unknowable = Object.keys(plan.install.expressions).filter((name) => {
    const known = knownVariable(name, plan, distribution);
    return known && isTemplated(plan, name, known.part);
  });
  const message = "has Jinja where the lab itself must know the value. Write the value itself there.";
  const others = judged(plan, distribution).filter((problem) => !unknowable.includes(variableOf(problem)));
  return [...unknowable.map((name) => variableProblem(name, message)), ...others].map((problem) =>
    isExpression(plan, variableOf(problem)) ? movedTo("install.expressions", problem) : problem,
  );
}

/** A node's variables are judged together with the lab's, which they override. */
function ofNode(plan: Plan, distribution: Distribution, node: Node): Problem[] {
  const own = plan.nodeVariables[node.name];
  if (!own) return [];
  const variables = { ...plan.install.variables, ...own };
  const expressions = Object.fromEntries(Object.entries(plan.install.expressions).filter(([name]) => !(name in own)));
  const asOnNode = { ...plan, install: { ...plan.install, variables, expressions } };
  const ofCluster = Object.keys(own).filter((name) => knownVariable(name, asOnNode, distribution)?.isOfCluster);
  const message = "is the same for the whole cluster. Move it to install.variables.";
  const others = judged(asOnNode, distribution, node).filter(
    (problem) => variableOf(problem) in own && !ofCluster.includes(variableOf(problem)),
  );
  const all = [...ofCluster.map((name) => ({ ...variableProblem(name, message), anyValue: true })), ...others];
  return all.map((problem) => movedTo(`nodes.${node.name}.variables`, problem));
}

export function variableProblems(plan: Plan, distribution: Distribution): Problem[] {
  return [
    ...installFilesOf(plan).problems,
    ...ofLab(plan, distribution),
    ...plan.nodes.flatMap((node) => ofNode(plan, distribution, node)),
  ];
}
