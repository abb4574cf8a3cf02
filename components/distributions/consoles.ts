/** What `lab console` needs to know of a lab: the page to open, the servers that a browser may reach, and their CAs. */
import { X509Certificate } from "node:crypto";
import { LabError } from "../../common/errors";
import { type Destination, findDestination, ROUTER_PORTS } from "../../common/remote";
import { dnsName } from "../config/cluster-names";
import { labDestinations } from "./destinations";
import type { Blueprint } from "./distribution";
import { carriedFiles } from "./okd/named-files";

/** The settings that name the CA of a certificate which a browser is shown. An identity provider's CA is not one. */
const SERVING_CA = /\.cafile$|^openshift_(console|metrics_hawkular|logging_kibana(_ops)?)_ca$/;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g;

/** The web console, or the cluster console where only that one is installed. */
export function consoleUrl({ plan, distribution }: Blueprint): string | undefined {
  const endpoints = distribution.access.endpoints(plan);
  const installed = (distribution.cluster.coreServices?.(plan) ?? []).map(({ workload }) => workload.name);
  if (installed.includes("webconsole")) return endpoints.consoleUrl;
  const host = dnsName(distribution.installer.variables(plan).openshift_console_hostname) ?? endpoints.routes[0];
  return installed.includes("console") ? `https://${host}/` : undefined;
}

/** The API and the router. The add-ons' own ports are left out, since a registry there may take anyone's images. */
export function browserDestinations(lab: Blueprint): Destination[] {
  const { apiPort, routes } = lab.distribution.access.endpoints(lab.plan);
  const destinations = labDestinations(lab).filter(({ port }) => [apiPort, ...ROUTER_PORTS].includes(port));
  // A Firefox without the CA trusts single names, so the well-known routes are spelled out.
  return destinations.map((each) => {
    const served = routes.filter((route) => findDestination(destinations, route, each.port) === each);
    return { ...each, names: [...new Set([...each.names, ...served])] };
  });
}

/** The CAs of the user's own certificates, in PEM. Only certificates are taken from a file, since it may hold a key too. */
export function ownAuthorities({ plan }: Blueprint): string[] {
  const files = carriedFiles(plan).filter(({ key }) => SERVING_CA.test(key));
  const certificates = files.flatMap(({ key, content }) => {
    try {
      return (content.toString().match(CERTIFICATE) ?? []).map((pem) => new X509Certificate(pem).toString());
    } catch {
      throw new LabError(`The file that ${key} names has a damaged certificate. Replace that file.`);
    }
  });
  return [...new Set(certificates)];
}
