import { stringify } from "yaml";
import { LabError } from "./errors";
import { socksUrl, type Tunnel } from "./remote";

/** An API server's address with a client certificate for it, all in PEM. */
export interface ApiAccess {
  server: string;
  ca: string;
  certificate: string;
  key: string;
  /** Where the master is on a remote hypervisor. */
  tunnel?: Tunnel;
}

/** Reads what certificate.sh prints: the CA, the client certificate and its key. */
export function apiAccess(server: string, printed: string, tunnel?: Tunnel): ApiAccess {
  const [ca, certificate, key] = printed.match(/-----BEGIN [^]+?-----END [A-Z ]+-----/g) ?? [];
  if (!ca || !certificate || !key) throw new LabError("The master did not return a CA, a certificate and a key.");
  return { server, ca: `${ca}\n`, certificate: `${certificate}\n`, key: `${key}\n`, ...(tunnel && { tunnel }) };
}

export function kubeconfig(cluster: string, user: string, access: ApiAccess, namespace = "default"): string {
  const base64 = (pem: string): string => Buffer.from(pem).toString("base64");
  const account = `${user}/${cluster}`;
  const certificate = { "client-certificate-data": base64(access.certificate), "client-key-data": base64(access.key) };
  const proxy = access.tunnel && { "proxy-url": socksUrl(access.tunnel) };
  const config = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [
      { name: cluster, cluster: { server: access.server, "certificate-authority-data": base64(access.ca), ...proxy } },
    ],
    users: [{ name: account, user: certificate }],
    contexts: [{ name: cluster, context: { cluster, user: account, namespace } }],
    "current-context": cluster,
  };
  return stringify(config, { lineWidth: 0 });
}
