import { libvirtUriOf, masterOf, type Plan } from "./plan";
import { isOverSsh } from "./remote";
import type { Config } from "./schema";

export type Environment = Record<string, string | undefined>;

export interface Proxy {
  /** It may hold a password. Missing where the user has only a CA, or has said `none`. */
  url?: string;
  noProxy: string[];
  caFile?: string;
  /** Whether the stack file has set the URL. Otherwise programs on this host read the environment themselves. */
  configured: boolean;
  /** Whether the stack file has set the exemptions. */
  noProxyConfigured?: boolean;
}

/** The host in place of a URL that is encrypted, and was read without Pulumi. */
export const ENCRYPTED_HOST = "encrypted.invalid";

const LOOPBACK = ["localhost", "127.0.0.1"];

/** User and password come out fully escaped, so that the URL is plain text in every config file. */
export function proxyUrl(text: string): string | undefined {
  const given = text.replace(/^\[secret (\w+)\]$/, `http://secret:$1@${ENCRYPTED_HOST}`);
  const [, scheme = "http", account, place = ""] = /^(?:(\w+):\/\/)?(?:(.*)@)?([\w.:[\]-]+)\/?$/.exec(given) ?? [];
  if (!/^https?$/i.test(scheme) || !URL.canParse(`http://${place}`)) return undefined;
  const escape = (part: string): string =>
    part.replace(/%(?![0-9a-f]{2})|[^\w.~%-]/giu, (one) => Buffer.from(one).toString("hex").replace(/../g, "%$&"));
  const login = account ? `${account.split(/:(.*)/s, 2).map(escape).join(":")}@` : "";
  return `${scheme.toLowerCase()}://${login}${place.toLowerCase()}`;
}

export function exemptions(list: string): string[] {
  return list.split(/[\s,]+/).flatMap((entry) => entry.replace(/^\*\./, ".") || []);
}

function exempt(environment: Environment): string[] {
  return exemptions(environment.NO_PROXY || environment.no_proxy || "");
}

export function chooseProxy({ url, noProxy, caFile }: Config["proxy"], environment: Environment): Proxy {
  const { HTTPS_PROXY, https_proxy, HTTP_PROXY, http_proxy } = environment;
  const chosen = url ?? proxyUrl(HTTPS_PROXY || https_proxy || HTTP_PROXY || http_proxy || "");
  return {
    ...(chosen && chosen !== "none" && { url: chosen }),
    ...(caFile && { caFile }),
    noProxy: noProxy ?? (chosen ? exempt(environment) : []),
    configured: url !== undefined,
    ...(noProxy && { noProxyConfigured: true }),
  };
}

export function hasPassword({ url }: Proxy): boolean {
  return url?.includes("@") ?? false;
}

export function onLoopback(url: string): boolean {
  return /^(localhost$|127\.|\[::1\]$)/.test(new URL(url).hostname);
}

/** The URL for the nodes, which cannot reach this host's loopback. */
export function nodeProxy({ proxy: { url, noProxy } }: Plan): string | undefined {
  return url && !onLoopback(url) && !noProxy.includes("*") ? url : undefined;
}

export function bypasses(entries: string[], url: string): boolean {
  const host = `.${new URL(url).hostname}`;
  return entries.some((entry) => entry === "*" || host.endsWith(`.${entry.replace(/^\./, "")}`));
}

function ownExemptions(plan: Plan, nodes: Plan["nodes"]): string[] {
  const { gateway, cidr } = plan.network;
  return [...LOOPBACK, ...nodes.map(({ address }) => address), gateway, cidr, `.${plan.domain}`];
}

/** What goes direct. Some clients read no range, so addresses are listed as well. */
export function labExemptions(plan: Plan, nodes: Plan["nodes"] = [masterOf(plan)]): string[] {
  const { noProxy: given, noProxyConfigured } = plan.proxy;
  // `lab`, or a user of plain `pulumi`, has put some of the lab's own into NO_PROXY. That must not change the order.
  const added = noProxyConfigured ? [] : ownExemptions(plan, [masterOf(plan)]);
  return [...new Set([...given.filter((entry) => !added.includes(entry)), ...ownExemptions(plan, nodes)])];
}

/** The value of NO_PROXY that keeps lab traffic away from the user's proxy, if they have one. */
export function noProxy(plan: Plan, environment: Environment): string | undefined {
  if (!environment.HTTPS_PROXY && !environment.https_proxy && !plan.proxy.url) return undefined;
  return [...new Set([...exempt(environment), ...labExemptions(plan)])].join(",");
}

/** Whether Kubernetes clients would send their calls to this lab through a proxy. */
export function apiIsProxied(plan: Plan, environment: Environment): boolean {
  const covering = ["*", masterOf(plan).address, plan.network.cidr];
  // A tunnel's address is in the kubeconfig, and wins.
  const proxied =
    Boolean(environment.HTTPS_PROXY || environment.https_proxy) && !isOverSsh(libvirtUriOf(plan, environment));
  return proxied && !exempt(environment).some((entry) => covering.includes(entry));
}
