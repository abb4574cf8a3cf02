/** Which config travels in a pack, and how a stack's own config goes on top of that. */
import { isMap } from "../../common/leaves";
import type { RawConfig } from "../config/schema";

function mapOf(value: unknown): RawConfig {
  return isMap(value) ? value : {};
}

/** A key with nothing after it counts as left out. */
function filledIn(value: unknown): RawConfig {
  return Object.fromEntries(Object.entries(mapOf(value)).filter(([, each]) => each !== undefined && each !== null));
}

function only(value: unknown, keys: string[]): RawConfig {
  return Object.fromEntries(Object.entries(filledIn(value)).filter(([key]) => keys.includes(key)));
}

function without(value: unknown, keys: string[]): RawConfig {
  return Object.fromEntries(Object.entries(mapOf(value)).filter(([key]) => !keys.includes(key)));
}

function mapNodes(nodes: unknown, change: (node: unknown, name: string) => unknown): RawConfig {
  return Object.fromEntries(Object.entries(mapOf(nodes)).map(([name, node]) => [name, change(node, name)]));
}

/** The packed nodes have its images. For a new worker, a copy looks for it in its own project. */
const KUBESPHERE_ARCHIVE = "kubesphere.tar";
const SIZES = ["cpus", "memory", "disk"];
/** These hold the packer's passwords, which no copy keeps. */
const PASSWORD_VARIABLES = ["openshift_master_htpasswd_users", "openshift_master_htpasswd_file"];

/**
 * The part of a config that holds on any host. It is applied again when a pack is read, so that somebody else's pack
 * cannot choose this host's hypervisor, sources or files.
 */
export function portable(config: RawConfig): RawConfig {
  const install = mapOf(config.install);
  const addons = mapOf(config.addons);
  // The user's own servers are outside the lab.
  const outside = [...(mapOf(addons.registry).url ? ["registry"] : []), ...(mapOf(addons.nfs).server ? ["nfs"] : [])];
  return {
    ...only(config, ["distribution", "kubernetesVersion", "domain", "machine", "adminUser", "users"]),
    ...only(config, ["extraImages", "allowUndersized"]),
    network: only(config.network, ["cidr", "gateway", "dns"]),
    nodes: mapNodes(config.nodes, (node) => only(node, ["role", "address", ...SIZES, "disks", "variables"])),
    install: {
      ...only(install, ["components"]),
      variables: without(install.variables, PASSWORD_VARIABLES),
      expressions: without(install.expressions, PASSWORD_VARIABLES),
    },
    addons: {
      ...without(addons, outside),
      ...(mapOf(addons.kubesphere).archive !== undefined && { kubesphere: { archive: KUBESPHERE_ARCHIVE } }),
    },
  };
}

/** The stack's keys over the pack's. What is not a map stays as it is, so that the schema reports it. */
function over(packed: unknown, own: unknown): unknown {
  return isMap(own ?? {}) ? { ...mapOf(packed), ...filledIn(own) } : own;
}

function mergedInstall(packed: RawConfig, own: unknown): unknown {
  if (!isMap(own)) return own ?? packed;
  const ownNames = [own.variables, own.expressions].flatMap((each) => Object.keys(mapOf(each)));
  const merged = (key: string): unknown =>
    isMap(own[key] ?? {}) ? { ...without(packed[key], ownNames), ...mapOf(own[key]) } : own[key];
  return { ...packed, ...filledIn(own), variables: merged("variables"), expressions: merged("expressions") };
}

/** A stack that lists nodes has just those. A size that its `machine` changes wins over a packed node's own. */
function mergedNodes(config: RawConfig, own: RawConfig): unknown {
  const packed = mapOf(config.nodes);
  const ownSizes = Object.keys(only(own.machine, SIZES)).filter(
    (key) => mapOf(own.machine)[key] !== mapOf(config.machine)[key],
  );
  const nodes = own.nodes ?? mapNodes(packed, () => ({}));
  return isMap(nodes)
    ? mapNodes(nodes, (node, name) => over(without(packed[name.toLowerCase()], ownSizes), node))
    : nodes;
}

/** The stack's config, with the pack's in place of the defaults. */
export function withPackedConfig(own: RawConfig, packed: RawConfig): RawConfig {
  const network = mapOf(own.network).bridge ? packed.network : only(packed.network, ["cidr"]);
  return {
    ...packed,
    ...filledIn(own),
    network: over(network, own.network),
    machine: over(packed.machine, own.machine),
    addons: over(packed.addons, own.addons),
    install: mergedInstall(mapOf(packed.install), own.install),
    nodes: mergedNodes(packed, own),
  };
}
