/** Guest scripts that every distribution shares. */
import type { Image } from "../plan/artefact";
import { nodeHosts } from "../plan/hosts";
import type { Node, Plan } from "../plan/plan";
import { withVariables } from "../plan/shell";
import { readText } from "./files";

export function hostsScript(plan: Plan): string {
  return withVariables({ ENTRIES: nodeHosts(plan) }, readText(__dirname, "guest/hosts.sh"));
}

export function certificateScript(caFolder: string, user: string, group?: string): string {
  const subject = `${group ? `/O=${group}` : ""}/CN=${user}`;
  return withVariables({ CA_FOLDER: caFolder, SUBJECT: subject }, readText(__dirname, "guest/certificate.sh"));
}

export function unloadScript(runtime: "docker" | "containerd", images: Image[]): string {
  const command = runtime === "docker" ? "docker rmi" : "ctr -n k8s.io images remove";
  // One that a container still uses stays.
  return withVariables({ NAMES: images.map(({ name }) => name) }, `${command} "\${NAMES[@]}" || true`);
}

export function drainScript(node: Node, client: string[], verb: string[]): string {
  return withVariables({ NODE: node.fqdn, CLIENT: client, DRAIN: verb }, readText(__dirname, "guest/drain.sh"));
}
