/** What `lab console` prints for a browser or a client that it does not start itself. */
import { X509Certificate } from "node:crypto";
import { hostAndPort, isLoopback, publicAddresses } from "./address";
import { CA_PATH, hostsOf, type LabSite, PAC_PATH } from "./pages";

export interface Entrance {
  /** The console's address, where the lab has one. */
  consoleUrl?: string;
  apiUrl: string;
}

function exposure({ destinations }: LabSite, place: string): string[] {
  const ports = [...new Set(destinations.map(({ port }) => port))].sort((a, b) => a - b);
  return [
    `Anyone who can reach ${place} can reach these hosts, on the ports ${ports.join(", ")}, with no password for the proxy:`,
    `  ${hostsOf(destinations)
      .join(" ")
      .replace(/(^| )\./g, "$1*.")}`,
    "The API and the consoles ask for a login, but an app behind a route may not. Nothing else is reachable through it.",
  ];
}

export function instructions(site: LabSite, { consoleUrl, apiUrl }: Entrance, host: string, port: number): string {
  const [place, ...otherPlaces] = publicAddresses(host).map((address) => hostAndPort(address, port));
  const proxy = `http://${place}`;
  const browser = [
    "In a Firefox profile that is kept for this lab (firefox -P):",
    `  1. Set the automatic proxy configuration URL to ${proxy}${PAC_PATH}`,
    "  2. Import ca.crt under Settings, Certificates, Authorities.",
    `  3. Open ${consoleUrl}`,
  ];
  const client = [
    "For oc, kubectl and curl:",
    `  export HTTPS_PROXY=${proxy}`,
    `  curl --cacert ca.crt ${apiUrl}/healthz`,
    ...(consoleUrl ? [`  oc login ${apiUrl} --certificate-authority=ca.crt`] : []),
  ];
  const paragraphs = [
    [
      `The lab's proxy is at ${proxy}`,
      ...(otherPlaces.length ? [`On this machine's other networks it is at ${otherPlaces.join(", ")}`] : []),
    ],
    [
      `Save ${proxy}${CA_PATH} as ca.crt, and keep it out of the system's trust store.`,
      `Its SHA-256 fingerprint is ${new X509Certificate(site.authorities[0]).fingerprint256}`,
    ],
    ...(consoleUrl ? [browser] : []),
    client,
    ...(isLoopback({ host }) ? [] : [exposure(site, hostAndPort(host, port))]),
  ];
  return paragraphs.map((lines) => lines.join("\n")).join("\n\n");
}
