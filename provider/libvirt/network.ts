/** A network of the lab's own. */
import { gatewayOf, prefixOf } from "../../common/addresses";
import { labCommand } from "../../common/command";
import { LabError, messageOf } from "../../common/errors";
import type { HypervisorRef, NetworkSpec } from "../../common/libvirt";
import { bridgeOf } from "../../common/node";
import { dumpDomain, reconnectDomain } from "./domain";
import { define, listNames, lookUp, notOurs, virsh } from "./virsh";
import { ownerMark, ownerOf, texts, toXml } from "./xml";

/** The network has no DHCP, as guests have static addresses. */
function networkXml({ name, owner, cidr, domain, routeDomain, routerAddress, routed }: NetworkSpec): string {
  return toXml({
    network: {
      "$xmlns:dnsmasq": "http://libvirt.org/schemas/network/dnsmasq/1.0",
      name,
      metadata: ownerMark(owner),
      forward: { $mode: routed ? "route" : "nat" },
      bridge: { $name: bridgeOf(name), $stp: "off", $delay: 0 },
      // Without localOnly an unknown name goes to the host's resolver, which split DNS sends back.
      domain: { $name: domain, $localOnly: "yes" },
      ip: { $address: gatewayOf(cidr), $prefix: prefixOf(cidr) },
      "dnsmasq:options": {
        // Without `local`, dnsmasq 2.86 and later say that a route has no address at all when asked for an IPv6 one.
        "dnsmasq:option": [
          { $value: `address=/${routeDomain}/${routerAddress}` },
          { $value: `local=/${routeDomain}/` },
        ],
      },
    },
  });
}

export function dumpNetwork(uri: string, name: string): Promise<string | undefined> {
  return lookUp(uri, "net-dumpxml", "--network", name);
}

export async function networkIsActive(uri: string, name: string): Promise<boolean> {
  return (await listNames(uri, "net-list")).includes(name);
}

export async function ownsNetwork({ uri, owner }: HypervisorRef, name: string): Promise<boolean> {
  return ownerOf((await dumpNetwork(uri, name)) ?? "", "network") === owner;
}

export function isRouted(xml: string): boolean {
  return texts(xml, "network/forward/$mode")[0] === "route";
}

/** A network of ours in the other forwarding mode is replaced, since a running network cannot change its mode. */
export async function defineNetwork(spec: NetworkSpec): Promise<void> {
  const { uri, name, owner, routed = false } = spec;
  const xml = await dumpNetwork(uri, name);
  if (xml !== undefined && ownerOf(xml, "network") !== owner) throw notOurs("network", name, uri);
  if (xml !== undefined && isRouted(xml) === routed) return;
  await removeNetwork(spec, name);
  await define(uri, "net-define", networkXml(spec));
}

/** Release 0.1.0 left `local` out. A network that runs gets it at its next start. */
async function addLocalRoutes(uri: string, name: string): Promise<void> {
  const stored = await virsh(uri, "net-dumpxml", "--inactive", "--network", name);
  if (stored.includes("value='local=/")) return;
  const wildcard = /<dnsmasq:option value='address=(\/[^/]+\/)[^']*'\/>/;
  await define(uri, "net-define", stored.replace(wildcard, "$&<dnsmasq:option value='local=$1'/>"));
}

async function start(site: HypervisorRef, name: string): Promise<void> {
  const { uri } = site;
  if (!(await ownsNetwork(site, name))) return;
  await addLocalRoutes(uri, name);
  if (!(await networkIsActive(uri, name))) {
    await virsh(uri, "net-start", "--network", name);
    for (const domain of await listNames(uri, "list")) {
      const xml = (await dumpDomain(uri, domain)) ?? "";
      const networks = texts(xml, "domain/devices/interface/source/$network");
      if (ownerOf(xml, "domain") !== site.owner || !networks.includes(name)) continue;
      await reconnectDomain(uri, domain).catch((error: unknown) => {
        const advice = `Run: ${labCommand("stop")}; ${labCommand("start")}`;
        throw new LabError(`${domain} is not on its network again: ${messageOf(error)}\n${advice}`);
      });
    }
  }
  await virsh(uri, "net-autostart", "--network", name);
}

/** The starts that are under way. VMs that boot together all ask for their network, and share one start. */
const starting = new Map<string, Promise<void>>();

/** Starts the lab's own network. Guests that have outlived its last bridge are plugged into the new one. */
export function startNetwork(site: HypervisorRef, name: string): Promise<void> {
  const key = `${site.uri} ${name}`;
  const started = starting.get(key) ?? start(site, name).finally(() => starting.delete(key));
  starting.set(key, started);
  return started;
}

export async function removeNetwork(site: HypervisorRef, name: string): Promise<void> {
  if (!(await ownsNetwork(site, name))) return;
  if (await networkIsActive(site.uri, name)) await virsh(site.uri, "net-destroy", "--network", name);
  await lookUp(site.uri, "net-undefine", "--network", name);
}
