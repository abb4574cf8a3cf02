/** Guest scripts that every distribution shares. */
import type { Image } from "../../common/artefact";
import type { Node } from "../../common/node";
import { type Variables, withVariables } from "../../common/shell";
import { type Alias, aliasesOf } from "../config/hosts";
import { labExemptions, nodeProxy } from "../config/lab-proxy";
import type { Plan } from "../config/plan";
import { readText } from "./files";

export const guestScript = (name: string): string => readText(__dirname, "guest", name);

/** The proxy's variables. They leave out the workers' addresses, so that a new worker changes no other node. */
export function guestProxy(plan: Plan): Variables {
  return { PROXY: nodeProxy(plan) ?? "", NO_PROXY: labExemptions(plan).join(",") };
}

/** Puts the shell function `check` ahead of a script. */
export function checkScript(plan: Plan, script: string, variables: Variables = {}): string {
  return withVariables({ ...guestProxy(plan), ...variables }, guestScript("check.sh") + script);
}

export function hostsScript(plan: Plan, aliases?: Alias[]): string {
  const ENTRIES = plan.nodes.map((node) => [node.address, node.fqdn, node.name, ...aliasesOf(node, aliases)].join(" "));
  return withVariables({ ENTRIES }, guestScript("hosts.sh"));
}

export function certificateScript(caFolder: string, user: string, group?: string): string {
  const subject = `${group ? `/O=${group}` : ""}/CN=${user}`;
  return withVariables({ CA_FOLDER: caFolder, SUBJECT: subject }, guestScript("certificate.sh"));
}

/** The script pulls each of `$SOURCES` that the node lacks, and names it as in `$NAMES`. */
export function preloadScript(runtime: "docker" | "containerd"): string {
  return guestScript(`preload-${runtime}.sh`);
}

/** Scripts that print the names of a node's images. */
export const LIST_IMAGES = {
  docker: "docker images --format '{{.Repository}}:{{.Tag}}'",
  containerd: "ctr -n k8s.io images list --quiet",
};

export function unloadScript(runtime: "docker" | "containerd", images: Image[]): string {
  const variables = { RUNTIME: runtime, NAMES: images.map(({ name }) => name) };
  return withVariables(variables, guestScript("unload.sh"));
}

export function drainScript(node: Node, client: string[], verb: string[]): string {
  return withVariables({ NODE: node.fqdn, CLIENT: client, DRAIN: verb }, guestScript("drain.sh"));
}
