/** How a workstation reaches guests that it has no route to: through their hypervisor's SSH server. */
import { digest } from "./digest";

/** One port of one node, which a tunnel forwards to. */
export interface Destination {
  address: string;
  port: number;
  /** Host names that stand for the address. One that starts with a dot stands for every name under it. */
  names: string[];
}

/** A SOCKS server on this host's loopback, whose connections leave from the hypervisor at `via`. */
export interface Tunnel {
  via: string;
  port: number;
  /** All that users need of the lab. Only the ControlPlane resource carries it, where a change of it reruns nothing. */
  destinations?: Destination[];
}

export const ROUTER_PORTS = [80, 443];

/** The destination that a client means by this address or name, if there is one. */
export function findDestination(destinations: Destination[], host: string, port: number): Destination | undefined {
  const asked = host.toLowerCase();
  const matches = (name: string): boolean => (name.startsWith(".") ? asked.endsWith(name) : asked === name);
  return destinations.find((each) => each.port === port && (each.address === asked || each.names.some(matches)));
}

export function isOverSsh(uri: string): boolean {
  return /^qemu\+(ssh|libssh2?):\/\/[^/]/.test(uri);
}

/** Kubeconfigs hold the port, so it must never change. It lies below node ports and ephemeral ports. */
export function tunnelFor(uri: string, lab: string): Tunnel | undefined {
  return isOverSsh(uri) ? { via: uri, port: 20000 + (parseInt(digest([uri, lab], 8), 16) % 10000) } : undefined;
}

export function socksUrl({ port }: Tunnel): string {
  return `socks5://127.0.0.1:${port}`;
}

/** For a Go program that has no setting for it. */
export function throughTunnel(tunnel: Tunnel): Record<string, string> {
  return { HTTPS_PROXY: socksUrl(tunnel), https_proxy: socksUrl(tunnel), NO_PROXY: "", no_proxy: "" };
}

/** The last arguments of an `ssh` that logs in as libvirt does. The user's own SSH config applies. */
export function loginArguments(uri: string): string[] {
  const { username, hostname, port, searchParams } = new URL(uri);
  const keyfile = searchParams.get("keyfile");
  return [
    ...["-oBatchMode=yes", "-oConnectTimeout=15", "-oServerAliveInterval=15", "-oLogLevel=ERROR"],
    ...(searchParams.get("no_verify") === "1" ? ["-oStrictHostKeyChecking=no"] : []),
    ...(keyfile ? ["-i", keyfile] : []),
    ...(port ? ["-p", port] : []),
    ...(username ? ["-l", decodeURIComponent(username)] : []),
    "--",
    hostname.replace(/^\[|\]$/g, ""),
  ];
}
