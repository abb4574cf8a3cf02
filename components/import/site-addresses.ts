/** Finds production's names and addresses in any variable, whether or not a rule knows that variable. */
import { isIPv4, isIPv6 } from "node:net";
import { overlap } from "../../common/addresses";
import { type Leaf, leavesOf, type Path } from "../../common/leaves";
import {
  type Draft,
  dropWhere,
  GROUP_NAME,
  GROUPS,
  leavesInText,
  nameAt,
  namedPath,
  scopesOf,
  setAt,
  wordsOf,
} from "./draft";
import type { HostValues } from "./host-values";
import { isTemplate } from "./jinja";
import { isSecretName } from "./secrets";

/** What the inventory says about where the cluster is. All names are in lower case. */
export interface Site {
  /** The names and addresses of its hosts. */
  hosts: Set<string>;
  /** The domains that those are in. */
  domains: string[];
  /** The names of its API. */
  fronts: string[];
  /** The domain of its routes. */
  routes?: string;
}

const IPV4 = /(?<![\w.])\d{1,3}(\.\d{1,3}){3}(?!\w|\.\d)/g;
const NAME = /(?<![\w-]\.?)[a-z0-9][\w-]*(\.[\w-]+)*/gi;
const URL_HOST = /:\/\/(?:[^\s/]*@)?([^\s/:"',]+)/g;
const LIKE_A_HOST = /^[a-z0-9.-]+\.[a-z]{2,}$/;
const PLAINLY_A_HOST = /\.(com|net|org|io|edu|gov|local|internal|corp|lan|example)$/;
const FILE_ENDING =
  /\.(crt|cer|key|pem|csr|p12|jks|conf|cfg|ini|json|ya?ml|xml|html?|css|js|log|txt|pid|sock|service|repo|j2|gz)$/;

/** These names lead into the cluster itself, or are the groups of its API. */
const INSIDE = /(^|\.)(localhost|svc|cluster\.local|(k8s|kubernetes|openshift)\.io)$/;

/** The lab contacts an identity provider on purpose. The others hold ranges, users, or names that are only compared. */
const LEFT_ALONE = [
  /^(osm_cluster_network_cidr|openshift_portal_net|calico_ipv4pool_cidr|osm_custom_cors_origins|osm_project_request_message)$/,
  /^openshift_master_(identity_providers|named_certificates|htpasswd_users|image_policy_allowed_registries_for_import)$/,
];

/** These have many words with dots, such as the keys of labels and `memory.available`. */
const WITH_DOTTED_WORDS =
  /selectors?$|labels$|annotations$|tolerations$|_edits$|^openshift_node_groups$|^openshift_hosted_routers$|^osm_\w+_args$|^openshift_master_\w+_config$|^openshift_additional_projects$/;

const ADDRESS_KEY = /(^|[_.-])(host(name)?|server|proxy|gateway|endpoint|addr(ess)?|ur[il]|v?ip|fqdn|relay|broker)s?$/i;

function parentDomain(name: string): string[] {
  return /^[^.]+\.(.*[a-z].*)$/.exec(name)?.slice(1) ?? [];
}

export function siteOf(hosts: HostValues[], master: HostValues): Site {
  const texts = (values: HostValues, names: string[]): string[] =>
    names.flatMap((name) => {
      const value = values.filled(name);
      return typeof value === "string" && value && !isTemplate(value) ? [value.toLowerCase()] : [];
    });
  const aliases = [
    "ansible_host",
    "ansible_ssh_host",
    "openshift_hostname",
    "openshift_public_hostname",
    "openshift_ip",
  ];
  const names = hosts.flatMap((values) => [values.host.name.toLowerCase(), ...texts(values, aliases)]);
  const fronts = texts(master, ["openshift_master_cluster_hostname", "openshift_master_cluster_public_hostname"]);
  const [routes] = texts(master, ["openshift_master_default_subdomain", "osm_default_subdomain"]);
  const domains = [...new Set([...names, ...fronts, routes ?? ""].flatMap(parentDomain))];
  // A short name such as `master` is an ordinary word too.
  const shortNames = names.flatMap((name) => /^[a-z][\w-]*\d[\w-]*(?=\.|$)/.exec(name) ?? []);
  return {
    hosts: new Set([...names.filter((name) => name.includes(".")), ...shortNames, ...fronts]),
    domains,
    fronts,
    routes,
  };
}

function isUnder(name: string, domain: string): boolean {
  return name === domain || name.endsWith(`.${domain}`);
}

/** Gives the lab's name to each route, to the API, and in a selector to each host that became a node. */
function useLabNames(draft: Draft, site: Site): void {
  const { domain, nodes, notes } = draft;
  const front = nodes.find(({ role }) => role === "lb") ?? nodes[0];
  const labName = (typed: string, path: Path): string => {
    const name = typed.toLowerCase();
    if (site.fronts.includes(name) && name.includes(".")) return `${front?.name}.${domain}`;
    const node = /selector/.test(path.join(".")) && nodes.find(({ host }) => host?.toLowerCase() === name);
    if (node) return `${node.name}.${domain}`;
    const isRoute = site.routes?.includes(".") && isUnder(name, site.routes) && !site.hosts.has(name);
    return isRoute ? `${name.slice(0, -(site.routes ?? "").length)}apps.${domain}` : typed;
  };
  for (const scope of scopesOf(draft)) {
    for (const { path, value } of leavesOf(scope)) {
      if (typeof value !== "string" || !isJudged(path) || isSecretName(path) || path[0] === GROUPS) continue;
      // A file may be named after a host.
      const renamed = value.startsWith("/") ? value : value.replace(NAME, (name) => labName(name, path));
      if (renamed === value) continue;
      setAt(scope, path, renamed);
      notes.changed(nameAt(scope, path), "It has the lab's name in the place of production's.");
    }
  }
}

function isJudged([name, ...keys]: Path): boolean {
  if (keys.includes("matchRegistries") || keys.includes("allowedRegistriesForImport")) return false;
  return name !== GROUP_NAME && !LEFT_ALONE.some((pattern) => pattern.test(String(name)));
}

/** The words in a text that could be a host's name. */
function namesIn(text: string, hasLabels: boolean): string[] {
  // In a template's tags, dots stand between a variable and its keys, so only the quoted texts count.
  const plain = text.replace(/\{[{%].*?[}%]\}/g, (tag) => ` ${tag.match(/'[^']*'|"[^"]*"/g)?.join(" ") ?? ""} x`);
  // What stands before an equals sign names an option, and what stands before a label's slash its owner.
  const keys = hasLabels ? /(?<![\w.-])[\w.-]+(=|\/(?=[a-z]))/g : /(?<![\w.-])[\w.-]+=/g;
  return plain.replace(keys, " ").match(NAME) ?? [];
}

function hasAddressKey(path: Path): boolean {
  return ADDRESS_KEY.test(wordsOf(path.findLast((step) => typeof step === "string") ?? ""));
}

/** A name without dots is told by its port, or by a key such as `smtpServer`. */
function shortAddresses(path: Path, text: string): string[] {
  const items = text.split(/ *, */);
  if (!items.every((item) => /^[\w.-]+(:\d+)?$/.test(item)) || /^(true|false|yes|no|none|\d+)$/.test(text)) return [];
  const addresses = items.filter((item) => hasAddressKey(path) || /[a-z].*:\d{2,5}$/.test(item));
  return addresses.map((item) => item.replace(/:\d+$/, ""));
}

function leadsOutside({ path, value }: Leaf, site: Site, isInside: (name: string) => boolean): boolean {
  if (typeof value !== "string" || !isJudged(path)) return false;
  const text = value.replace(/-----BEGIN [^]*?-----END /g, "").toLowerCase();
  if ([...text.matchAll(URL_HOST)].some(([, host = ""]) => !isInside(host))) return true;
  // A password may look like anything.
  if (isSecretName(path) && !hasAddressKey(path)) return false;
  if (text.match(IPV4)?.some((address) => isIPv4(address) && !isInside(address))) return true;
  if (text.match(/[0-9a-f]{4}:[0-9a-f:]+/g)?.some((address) => isIPv6(address))) return true;

  // A label, a file's path, and the name of a group or a router lead nowhere.
  const hasDottedWords = WITH_DOTTED_WORDS.test(String(path[0]));
  const isLabel = /(labels|selectors?)(\.|$)/i.test(path.join(".")) || (hasDottedWords && path.at(-1) === "name");
  if (isLabel || /^(~?\/(?!\/)|\{\{ inventory_dir \}\})\S*$/.test(text)) return false;
  if (!shortAddresses(path, text).every(isInside)) return true;
  return namesIn(text, hasDottedWords).some((name) => {
    if (isInside(name) || FILE_ENDING.test(name)) return false;
    if (site.hosts.has(name) || site.domains.some((domain) => name.includes(".") && isUnder(name, domain))) return true;
    return (hasDottedWords ? PLAINLY_A_HOST : LIKE_A_HOST).test(name);
  });
}

/** `ranges` are those of the pods and the services, whose addresses stay inside the lab. */
export function removeSiteAddresses(draft: Draft, site: Site, ranges: string[]): void {
  useLabNames(draft, site);
  const reason = "It holds an address, a host name or a URL, through which the lab could reach production.";
  const isInside = (name: string): boolean =>
    isIPv4(name)
      ? [...ranges, "127.0.0.0/8", "0.0.0.0/32"].some((range) => overlap(range, `${name}/32`))
      : INSIDE.test(name) || isUnder(name, draft.domain);
  dropWhere(draft, ({ path, value }, scope) => {
    const leaf = { path: namedPath(scope, path), value };
    return [leaf, ...leavesInText(leaf)].some((each) => leadsOutside(each, site, isInside)) ? reason : undefined;
  });
}
