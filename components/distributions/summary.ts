import { LAB } from "../../common/command";
import { quote } from "../../common/shell";
import { addonOutputs } from "../addons";
import { hostEntries } from "../config/hosts";
import { masterOf } from "../config/plan";
import type { Blueprint } from "./distribution";

/** By address, so that it needs no hosts entry. The API's certificate covers it, and no load balancer's. */
export function apiUrl({ plan, distribution }: Blueprint): string {
  return `https://${masterOf(plan).address}:${distribution.access.endpoints(plan).apiPort}`;
}

/** Lines for a workstation's hosts file. No short names: every lab has a master01. */
export function hostsLines({ plan, distribution }: Blueprint): string[] {
  const entries = hostEntries(plan, distribution.access.endpoints(plan));
  return entries.map(({ address, names }) => [address, ...names].join(" "));
}

/** The end of `up`. It says how to get each secret, and holds none. */
export function summary(blueprint: Blueprint, stackName: string): string {
  const { plan, distribution } = blueprint;
  const { consoleUrl } = distribution.access.endpoints(plan);
  const stack = `--stack ${quote(stackName)}`;
  const password = `pulumi stack output adminPassword --show-secrets ${stack}`;
  const rows = {
    Console: consoleUrl,
    "To open it": consoleUrl && `${LAB} console ${stack}`,
    API: apiUrl(blueprint),
    "Your shell": `eval "$(${LAB} env ${stack})"`,
    Password: distribution.access.passwords(plan) ? password : "none: the kubeconfig holds a client certificate",
    Kubeconfig: `${LAB} kubeconfig ${stack} > kubeconfig`,
    Users: Object.keys(plan.users).length ? `${LAB} users ${stack}` : undefined,
    "Lab's CA": `pulumi stack output caCertificate ${stack} > ca.crt`,
  };
  return [
    `${distribution.title} is up. ${plan.adminUser} has logged in as a cluster-admin.`,
    "",
    ...Object.entries(rows).flatMap(([label, value]) => (value ? `  ${label.padEnd(12)} ${value}` : [])),
    "",
    "Give that CA only to a single command, as in curl --cacert ca.crt, or to a Firefox profile kept for this lab.",
    "Keep it out of the system's trust store: root on a master can sign for any site with it.",
    "",
    ...Object.entries(addonOutputs(blueprint)).map(([name, value]) => `  ${name}: ${value}\n`),
    "If other programs need the lab's names, add these lines to /etc/hosts on Linux and macOS,",
    "or to C:\\Windows\\System32\\drivers\\etc\\hosts on Windows:",
    "",
    ...hostsLines(blueprint).map((line) => `  ${line}`),
    "",
    `Try next: ${distribution.access.client(plan).name} get nodes`,
  ].join("\n");
}
