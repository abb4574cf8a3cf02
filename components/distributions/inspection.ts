/** The scripts that check a node, gather its evidence and give it the proxy, with their variables. */
import { isOptional } from "../../common/artefact";
import { bridgeOf, type Node } from "../../common/node";
import type { Inspection } from "../../common/playbook";
import { type Variables, withVariables } from "../../common/shell";
import { labExemptions, nodeProxy } from "../config/lab-proxy";
import { joinersOf, masterOf, type Plan } from "../config/plan";
import { bypasses } from "../config/proxy";
import { type Blueprint, PROXY_CA_FILE } from "./distribution";
import { readCertificates } from "./files";
import { imagesOf } from "./node-images";
import { checkScript, guestProxy, guestScript } from "./scripts";

/** Whether the nodes reach every package mirror without the proxy. yum knows no exemptions, so it is all or none. */
function mirrorsAreDirect({ plan, distribution }: Blueprint): boolean {
  return distribution.image.mirrors(plan).every((mirror) => bypasses(labExemptions(plan), mirror));
}

/** The bridge to name in advice, or a placeholder where only libvirt knows it. */
function bridgeName({ network: { existing, bridge } }: Plan, libvirtName: string): string {
  if (bridge) return bridge;
  if (!existing) return bridgeOf(libvirtName);
  return existing === "default" ? "virbr0" : "BRIDGE";
}

export function inspectionScripts({ plan, distribution }: Blueprint, libvirtName: string): Omit<Inspection, "nodes"> {
  const { checks, evidence, units, installed, leastFreeGB } = distribution.guest.inspection(plan);
  const runtime = distribution.guest.runtime(plan);
  const variables = {
    GATEWAY: plan.network.gateway,
    // A bridge's name server does not know the lab.
    OWN_DNS: plan.network.bridge ? "" : "yes",
    BRIDGE: bridgeName(plan, libvirtName),
    RUNTIME: runtime,
    INSTALLED: installed,
    LEAST_FREE_GB: String(leastFreeGB),
  };
  return {
    checks: checkScript(plan, guestScript(`absent-${runtime}.sh`) + checks + guestScript("checks.sh"), variables),
    evidence: withVariables({ UNITS: [...units, runtime] }, guestScript("evidence.sh") + evidence),
  };
}

/** A master's peers are the nodes that join, or the one that joins now. Any other node's peer is the first master. */
export function inspectionVariables(lab: Blueprint, node: Node, joining?: Node): Variables {
  const { plan, distribution } = lab;
  const isMaster = node.role === "master";
  const joiners = joining ? [joining] : joinersOf(plan);
  const peers = isMaster ? joiners : [masterOf(plan)];
  const { tcp, udp } = distribution.guest.inspection(plan).portsFrom[isMaster ? "master" : "joiner"];
  const required = imagesOf(lab, node).cluster.filter((image) => !isOptional(image));
  return {
    FQDN: node.fqdn,
    ADDRESS: node.address,
    PEERS: peers.map(({ address, fqdn }) => `${address} ${fqdn}`),
    TCP_PORTS: tcp.map(String),
    UDP_PORTS: udp.map(String),
    IMAGES: required.map(({ name }) => name),
  };
}

/** Checks that a node can reach its package mirrors. Undefined for a lab whose nodes fetch no packages. */
export function packageAccessScript(lab: Blueprint, libvirtName: string, node: Node): string | undefined {
  const { plan, distribution } = lab;
  const mirrors = distribution.image.mirrors(plan);
  if (!mirrors.length) return undefined;
  return checkScript(plan, guestScript("package-access.sh"), {
    NAMESERVER: plan.network.dns,
    ROUTED: plan.network.mode === "route" ? plan.network.cidr : "",
    FQDN: node.fqdn,
    MIRRORS: mirrors,
    BRIDGE: bridgeName(plan, libvirtName),
    PREPARED: distribution.guest.inspection(plan).prepared,
    OWN_REPOSITORY: distribution.image.ownRepository ?? "",
  });
}

/** The scripts around a prepared image's own, which let its VM use this lab's network. No proxy stays in the image. */
export function builderScripts(lab: Blueprint, libvirtName: string): { check?: string; before: string; after: string } {
  const { plan } = lab;
  const url = mirrorsAreDirect(lab) ? "" : (nodeProxy(plan) ?? "");
  const trust = proxyScripts({ ...lab, plan: { ...plan, proxy: { ...plan.proxy, url: undefined } } });
  const exports = `export http_proxy https_proxy\necho "nameserver $NAMESERVER" >/etc/resolv.conf\n`;
  return {
    check: packageAccessScript(lab, libvirtName, masterOf(plan)),
    before:
      (trust?.script ?? "") +
      withVariables({ http_proxy: url, https_proxy: url, NAMESERVER: plan.network.dns }, exports),
    after: trust?.undo ?? "",
  };
}

function proxyScript({ plan, distribution }: Blueprint, settings: Variables): string {
  const common = { CA_FILE: PROXY_CA_FILE, RUNTIME: distribution.guest.runtime(plan) };
  return withVariables({ ...settings, ...common }, guestScript("proxy.sh"));
}

export function proxyUndoScript(lab: Blueprint): string {
  return proxyScript(lab, { PROXY: "", NO_PROXY: "", YUM_PROXY: "", CA: "" });
}

/** Gives a node the proxy and its CA, and takes them away. Undefined where the nodes get neither. */
export function proxyScripts(lab: Blueprint): { script: string; undo: string } | undefined {
  const { plan } = lab;
  const { caFile } = plan.proxy;
  const url = nodeProxy(plan) ?? "";
  if (!url && !caFile) return undefined;
  const settings = { ...guestProxy(plan), YUM_PROXY: mirrorsAreDirect(lab) ? "" : url, CA: readCertificates(caFile) };
  return { script: proxyScript(lab, settings), undo: proxyUndoScript(lab) };
}
