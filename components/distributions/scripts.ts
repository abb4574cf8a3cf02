/** Guest scripts that every distribution shares. */
import type { Image } from "../../common/artefact";
import type { Node } from "../../common/node";
import { withVariables } from "../../common/shell";
import { nodeHosts } from "../config/hosts";
import type { Plan } from "../config/plan";
import { readText } from "./files";

export function hostsScript(plan: Plan): string {
  return withVariables({ ENTRIES: nodeHosts(plan) }, readText(__dirname, "guest/hosts.sh"));
}

export function certificateScript(caFolder: string, user: string, group?: string): string {
  const subject = `${group ? `/O=${group}` : ""}/CN=${user}`;
  return withVariables({ CA_FOLDER: caFolder, SUBJECT: subject }, readText(__dirname, "guest/certificate.sh"));
}

/** It pulls each of `$SOURCES` that the node lacks, and names it as in `$NAMES`. */
export function preloadScript(runtime: "docker" | "containerd"): string {
  return readText(__dirname, `guest/preload-${runtime}.sh`);
}

export function unloadScript(runtime: "docker" | "containerd", images: Image[]): string {
  const variables = { RUNTIME: runtime, NAMES: images.map(({ name }) => name) };
  return withVariables(variables, readText(__dirname, "guest/unload.sh"));
}

export function drainScript(node: Node, client: string[], verb: string[]): string {
  return withVariables({ NODE: node.fqdn, CLIENT: client, DRAIN: verb }, readText(__dirname, "guest/drain.sh"));
}
