/** Where the proxy listens, and under which addresses others reach it. */
import { once } from "node:events";
import { type AddressInfo, isIP, type Server } from "node:net";
import { networkInterfaces } from "node:os";
import ipaddr from "ipaddr.js";
import { LabError, messageOf, UsageError } from "../../common/errors";

export interface ListenAddress {
  host: string;
  /** Without one, the proxy takes the usual port, or any other if that is in use. */
  port?: number;
}

export const LOOPBACK: ListenAddress = { host: "127.0.0.1" };
const USUAL_PORT = 3128;

/** An address and a port as a URL has them. */
export function hostAndPort(host: string, port: number): string {
  return isIP(host) === 6 ? `[${host}]:${port}` : `${host}:${port}`;
}

export function isLoopback({ host }: ListenAddress): boolean {
  return ipaddr.process(host).range() === "loopback";
}

function isWildcard(host: string): boolean {
  return ipaddr.process(host).range() === "unspecified";
}

/** This machine's IPv4 addresses, without loopback. */
function ownAddresses(): string[] {
  const all = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  return all.filter(({ family, internal }) => family === "IPv4" && !internal).map(({ address }) => address);
}

function addressAdvice(): string {
  return `This machine has: ${[...ownAddresses(), LOOPBACK.host].join(", ")}. 0.0.0.0 stands for all of them.`;
}

/** Reads the value of `--listen`: an IP address, with or without a port. */
export function parseListenAddress(text: string): ListenAddress {
  if (isIP(text)) return { host: text };
  const [, bracketed, plain, port] = /^(?:\[(.*)\]|([^:]*))(?::(\d+))?$/.exec(text) ?? [];
  const host = plain === "localhost" ? LOOPBACK.host : (bracketed ?? plain ?? "");
  if (!isIP(host)) {
    const expected = `an IP address with or without a port, such as 192.168.1.20:${USUAL_PORT}`;
    throw new UsageError(`--listen takes ${expected}, and ${JSON.stringify(text)} is none.\n${addressAdvice()}`);
  }
  if (port === undefined) return { host };
  if (Number(port) < 1 || Number(port) > 65535) {
    throw new UsageError(`--listen has the port ${port}, but ports go from 1 to 65535.`);
  }
  return { host, port: Number(port) };
}

function cannotListen(error: unknown, host: string, port: number): LabError {
  const start = `Cannot listen on ${hostAndPort(host, port)}`;
  switch ((error as NodeJS.ErrnoException).code) {
    case "EADDRINUSE":
      return new LabError(`${start}: the port is in use. Choose another, or end its program, which ss -ltnp shows.`);
    case "EADDRNOTAVAIL":
      return new UsageError(`${start}: that is not an address of this machine.\n${addressAdvice()}`);
    case "EACCES":
      return new UsageError(`${start}: only root may use that port. Choose one from 1024 up.`);
    default:
      return new LabError(`${start}: ${messageOf(error)}`);
  }
}

/** Makes the server listen, and gives its port. */
export async function listen(server: Server, { host, port }: ListenAddress): Promise<number> {
  try {
    await once(server.listen(port ?? USUAL_PORT, host), "listening");
    return (server.address() as AddressInfo).port;
  } catch (error) {
    const takesAnyPort = port === undefined && (error as NodeJS.ErrnoException).code === "EADDRINUSE";
    if (takesAnyPort) return listen(server, { host, port: 0 });
    throw cannotListen(error, host, port ?? USUAL_PORT);
  }
}

/** The address at which a program on this machine reaches a server that listens on `host`. */
export function localAddress(host: string): string {
  return isWildcard(host) ? LOOPBACK.host : host;
}

/** The addresses at which other machines may reach it. The list is never empty. */
export function publicAddresses(host: string): string[] {
  const own = ownAddresses();
  return isWildcard(host) && own.length ? own : [localAddress(host)];
}
