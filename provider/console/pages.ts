/** What the proxy serves under its own address, so that a student can set up a browser from that address alone. */
import type { Destination } from "../../common/remote";

/** What a browser needs to know of a lab. */
export interface LabSite {
  /** All that the proxy forwards to. */
  destinations: Destination[];
  /** The certificates, in PEM, that vouch for those servers. The cluster's own CA comes first. */
  authorities: [string, ...string[]];
}

export interface Page {
  type: string;
  body: string;
}

export const PAC_PATH = "/proxy.pac";
export const CA_PATH = "/ca.crt";

/** The lab's host names and addresses. One that starts with a dot stands for every name under it. */
export function hostsOf(destinations: Destination[]): string[] {
  return [...new Set(destinations.flatMap(({ address, names }) => [...names, address]))];
}

/** A proxy auto-config script, which sends the lab's names to the proxy and leaves all others alone. */
function autoConfig(destinations: Destination[], proxy: string): string {
  return `function FindProxyForURL(url, host) {
  var names = ${JSON.stringify(hostsOf(destinations))};
  host = host.toLowerCase();
  for (var index = 0; index < names.length; index++) {
    var name = names[index];
    if (name.charAt(0) === "." ? host.slice(-name.length) === name : host === name) {
      return ${JSON.stringify(`PROXY ${proxy}`)};
    }
  }
  return "DIRECT";
}
`;
}

/** `url` has the address that the client has used, which may be a forwarded one that this host does not know. */
export function ownPage({ destinations, authorities }: LabSite, url: URL): Page | undefined {
  switch (url.pathname) {
    case PAC_PATH:
      return {
        type: "application/x-ns-proxy-autoconfig",
        body: autoConfig(destinations, `${url.hostname}:${url.port || 80}`),
      };
    case CA_PATH:
      // With the type of a certificate, Firefox would offer to trust it in the profile that happens to be open.
      return { type: "application/octet-stream", body: authorities.join("") };
    case "/":
      return {
        type: "text/plain",
        body: `This is a lab's proxy.\n\nAutomatic proxy configuration: ${url.origin}${PAC_PATH}\nThe lab's CA: ${url.origin}${CA_PATH}\n`,
      };
    default:
      return undefined;
  }
}
