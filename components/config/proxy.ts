import type { Proxy } from "../../common/requirements";

export type Environment = Record<string, string | undefined>;

/** User and password come out fully escaped, so that the URL is plain text in every config file. */
export function proxyUrl(text: string): string | undefined {
  // An encrypted URL that was read without Pulumi becomes one that has a password and names no real host.
  const given = text.replace(/^\[secret (\w+)\]$/, "http://secret:$1@encrypted.invalid");
  const [, scheme = "http", account, place = ""] = /^(?:(\w+):\/\/)?(?:(.*)@)?([\w.:[\]-]+)\/?$/.exec(given) ?? [];
  if (!/^https?$/i.test(scheme) || !URL.canParse(`http://${place}`)) return undefined;
  const escape = (part: string): string =>
    part.replace(/%(?![0-9a-f]{2})|[^\w.~%-]/giu, (one) => Buffer.from(one).toString("hex").replace(/../g, "%$&"));
  const login = account ? `${account.split(/:(.*)/s, 2).map(escape).join(":")}@` : "";
  return `${scheme.toLowerCase()}://${login}${place.toLowerCase()}`;
}

export function exemptions(list: string): string[] {
  const entries = list.match(/[^\s,]+/g) ?? [];
  return entries.map((entry) => entry.replace(/^\*\./, "."));
}

export function exempt(environment: Environment): string[] {
  return exemptions(environment.NO_PROXY || environment.no_proxy || "");
}

export function chooseProxy({ url, noProxy, caFile }: Partial<Proxy>, environment: Environment): Proxy {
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

export function hasPassword({ url }: Pick<Proxy, "url">): boolean {
  return url?.includes("@") ?? false;
}

export function onLoopback(url: string): boolean {
  return /^(localhost$|127\.|\[::1\]$)/.test(new URL(url).hostname);
}

export function bypasses(entries: string[], url: string): boolean {
  const host = `.${new URL(url).hostname}`;
  return entries.some((entry) => entry === "*" || host.endsWith(`.${entry.replace(/^\./, "")}`));
}
