/** The scripts that check a node, gather its evidence and give it the proxy, with their variables. */
import { isOptional } from "../../common/artefact";
import { bridgeOf, type Node } from "../../common/node";
import { type Variables, withVariables } from "../../common/shell";
import { labExemptions, nodeProxy } from "../config/lab-proxy";
import { joinersOf, masterOf, type Plan } from "../config/plan";
import { bypasses } from "../config/proxy";
import { type Blueprint, PROXY_CA_FILE } from "./distribution";
import { readCertificates, readText } from "./files";

const shared = (name: string): string => readText(__dirname, "guest", name);

/** Without the workers' addresses, so that a new worker changes nothing on the other nodes. */
function guestProxy(plan: Plan): Variables {
  return { PROXY: nodeProxy(plan) ?? "", NO_PROXY: labExemptions(plan).join(",") };
}

/** `name` is the lab's name in libvirt. */
function bridge({ network: { existing, bridge: given } }: Plan, name: string): string {
  if (given) return given;
  return existing ? (existing === "default" ? "virbr0" : "BRIDGE") : bridgeOf(name);
}

export function inspectionScripts(
  { plan, distribution }: Blueprint,
  name: string,
): { checks: string; evidence: string } {
  const { checks, evidence, units, installed, leastFreeGB } = distribution.guest.inspection(plan);
  const variables = {
    ...guestProxy(plan),
    GATEWAY: plan.network.gateway,
    // A bridge's name server does not know the lab.
    OWN_DNS: plan.network.bridge ? "" : "yes",
    BRIDGE: bridge(plan, name),
    RUNTIME: distribution.guest.runtime(plan),
    INSTALLED: installed,
    LEAST_FREE_GB: String(leastFreeGB),
  };
  return {
    checks: withVariables(
      variables,
      shared("check.sh") + shared(`absent-${distribution.guest.runtime(plan)}.sh`) + checks + shared("checks.sh"),
    ),
    evidence: withVariables({ UNITS: [...units, distribution.guest.runtime(plan)] }, shared("evidence.sh") + evidence),
  };
}

/** A master's peers are the nodes that join: all of them, or the one that does so now. Any other's is the first master. */
export function inspectionVariables({ plan, distribution }: Blueprint, node: Node, joining?: Node): Variables {
  const peers = node.role !== "master" ? [masterOf(plan)] : joining ? [joining] : joinersOf(plan);
  const { tcp, udp } = distribution.guest.inspection(plan).portsFrom[node.role === "master" ? "master" : "joiner"];
  return {
    FQDN: node.fqdn,
    ADDRESS: node.address,
    PEERS: peers.map(({ address, fqdn }) => `${address} ${fqdn}`),
    TCP_PORTS: tcp.map(String),
    UDP_PORTS: udp.map(String),
    IMAGES: distribution.guest.images(plan, node).flatMap((image) => (isOptional(image) ? [] : image.name)),
  };
}

/** Makes `check` known to a script. */
export function checkScript(plan: Plan, script: string): string {
  return withVariables(guestProxy(plan), shared("check.sh") + script);
}

/** Undefined for a lab whose nodes fetch nothing. */
export function packageAccessScript({ plan, distribution }: Blueprint, name: string, node: Node): string | undefined {
  const mirrors = distribution.image.mirrors(plan);
  if (!mirrors.length) return undefined;
  const { prepared } = distribution.guest.inspection(plan);
  return withVariables(
    {
      ...guestProxy(plan),
      NAMESERVER: plan.network.dns,
      ROUTED: plan.network.mode === "route" ? plan.network.cidr : "",
      FQDN: node.fqdn,
      MIRRORS: mirrors,
      BRIDGE: bridge(plan, name),
      PREPARED: prepared,
      OWN_REPOSITORY: distribution.image.ownRepository ?? "",
    },
    shared("check.sh") + shared("package-access.sh"),
  );
}

/** What the machine that makes a prepared image is told of this lab, before its script. The proxy stays out of its files. */
export function builderScripts(lab: Blueprint, name: string): { check?: string; before: string; after: string } {
  const { plan, distribution } = lab;
  const direct = distribution.image.mirrors(plan).every((mirror) => bypasses(labExemptions(plan), mirror));
  const url = direct ? "" : (nodeProxy(plan) ?? "");
  const trust = proxyScripts({ ...lab, plan: { ...plan, proxy: { ...plan.proxy, url: undefined } } });
  const exports = `export http_proxy https_proxy\necho "nameserver $NAMESERVER" >/etc/resolv.conf\n`;
  return {
    check: packageAccessScript(lab, name, masterOf(plan)),
    before:
      (trust?.script ?? "") +
      withVariables({ http_proxy: url, https_proxy: url, NAMESERVER: plan.network.dns }, exports),
    after: trust?.undo ?? "",
  };
}

/** Undefined where the nodes get neither proxy nor CA. */
export function proxyScripts({ plan, distribution }: Blueprint): { script: string; undo: string } | undefined {
  const { caFile } = plan.proxy;
  const url = nodeProxy(plan) ?? "";
  if (!url && !caFile) return undefined;
  // yum knows no exemptions.
  const direct = distribution.image.mirrors(plan).every((mirror) => bypasses(labExemptions(plan), mirror));
  const script = (settings: Variables): string =>
    withVariables(
      { ...settings, CA_FILE: PROXY_CA_FILE, RUNTIME: distribution.guest.runtime(plan) },
      shared("proxy.sh"),
    );
  return {
    script: script({ ...guestProxy(plan), YUM_PROXY: direct ? "" : url, CA: readCertificates(caFile) }),
    undo: script({ PROXY: "", NO_PROXY: "", YUM_PROXY: "", CA: "" }),
  };
}
