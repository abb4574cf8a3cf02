/** Which proxy the nodes have. What the config leaves open comes from the shell that builds the lab, and then stays. */
import type { Proxy } from "../../common/requirements";
import { onLoopback } from "./proxy";

/** What a lab records of its nodes' proxy. */
export interface NodeProxy {
  url?: string;
  noProxy: string[];
  /** Which of the two the config has set. Taking such a key out of the config is a change too. */
  fromConfig: { url: boolean; noProxy: boolean };
}

/** What a new lab gets from this config and this shell. */
export function freshProxy({ url, configured, noProxyConfigured = false }: Proxy, exemptions: string[]): NodeProxy {
  return {
    url: url && !onLoopback(url) ? url : undefined,
    noProxy: exemptions,
    fromConfig: { url: configured, noProxy: noProxyConfigured },
  };
}

/** What a built lab gets: only a key that the config sets, or has stopped setting, follows `fresh`. */
export function keptProxy(built: NodeProxy, fresh: NodeProxy): NodeProxy {
  const follows = (key: "url" | "noProxy"): boolean => built.fromConfig[key] || fresh.fromConfig[key];
  const url = follows("url") ? fresh.url : built.url;
  // Nodes that went direct until now have no exemptions that are worth keeping.
  const wentDirect = built.url === undefined || built.noProxy.includes("*");
  const getsFirstProxy = wentDirect && url !== undefined && url !== built.url;
  const noProxy = follows("noProxy") || getsFirstProxy ? fresh.noProxy : built.noProxy;
  return { url, noProxy, fromConfig: fresh.fromConfig };
}

function unquote(word: string): string {
  return word.startsWith("'") ? word.slice(1, -1).replaceAll("'\\''", "'") : word;
}

/** Version 0.1.0 kept no record. Its scripts for the nodes set both values in two lines, and the first of these counts. */
export function proxyInScripts(scripts: string[]): NodeProxy {
  const lines = scripts.map((script) => /^PROXY=(.*)\nNO_PROXY=(.*)$/m.exec(script)).find(Boolean);
  const [, url = "", noProxy = ""] = lines ?? [];
  return {
    url: unquote(url) || undefined,
    noProxy: unquote(noProxy).split(",").filter(Boolean),
    fromConfig: { url: false, noProxy: false },
  };
}
