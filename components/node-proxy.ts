/** Gives the nodes the proxy that their lab was built with, whichever shell this run comes from. */
import * as pulumi from "@pulumi/pulumi";
import { identify } from "../common/resources";
import { labExemptions } from "./config/lab-proxy";
import { freshProxy, keptProxy, type NodeProxy, proxyInScripts } from "./config/node-proxy";
import { masterOf, type Plan } from "./config/plan";
import { hasPassword } from "./config/proxy";
import type { Blueprint } from "./distributions/distribution";
import { secretIf } from "./resources";
import { type Stored, storedResources } from "./stored";

/** The name that the step `package-access` has in a state of version 0.1.0. */
export const OLD_PACKAGE_ACCESS_STEP = "way-out";

function find(stored: Stored[], type: string, name: string): Stored | undefined {
  return stored.find((each) => each.type === `okd-lab:index:${type}` && each.name === name);
}

/** Version 0.1.0 kept no record of the nodes' proxy, so it is read from the scripts that they ran. */
function migrateUnrecordedProxy(stored: Stored[], lab: string, master: string): NodeProxy {
  // An upgrade that failed halfway has renamed the step, and has not yet written the record.
  const ofMaster = ["proxy", OLD_PACKAGE_ACCESS_STEP, "package-access"].map((step) =>
    find(stored, "Script", `${master}-${step}`),
  );
  const ofAddons = stored.filter(
    ({ type, name }) => type === "okd-lab:index:Script" && name.startsWith(`${lab}-addon-`),
  );
  return proxyInScripts([...ofMaster, ...ofAddons].map((step) => String(step?.outputs.script)));
}

/** Undefined until the first master is ready for the installer, so that a first run which failed pins no wrong proxy. */
function builtWith(stored: Stored[], lab: string, plan: Plan): NodeProxy | undefined {
  const master = `${lab}-${masterOf(plan).name}`;
  const record = find(stored, "Guest", master)?.outputs.proxy as NodeProxy | undefined;
  if (record) return record;
  return find(stored, "Preload", `${master}-preload`) && migrateUnrecordedProxy(stored, lab, master);
}

async function chooseProxy(lab: pulumi.Resource, plan: Plan): Promise<NodeProxy> {
  // An Output made from the URN would depend on the whole Lab, and a step that took it would wait for itself.
  const name = identify(await new Promise<string>((resolve) => lab.urn.apply(resolve))).name;
  const fresh = freshProxy(plan.proxy, labExemptions(plan));
  const built = builtWith(await storedResources(), name, plan);
  const proxy = built ? keptProxy(built, fresh) : fresh;
  if (fresh.url && fresh.url !== proxy.url) {
    const kept = proxy.url ? "keep the proxy that the lab was built with" : "were built with no proxy, and get none";
    await pulumi.log.info(`The nodes ${kept}. To give them this shell's proxy, set proxy.url.`, lab);
  }
  return proxy;
}

const proxyByLab = new WeakMap<pulumi.Resource, pulumi.Output<NodeProxy>>();

/** The proxy for this Lab's nodes. It depends on no resource's outputs, and so is known in every preview. */
export function nodeProxyOf(lab: pulumi.Resource, plan: Plan): pulumi.Output<NodeProxy> {
  const proxy = proxyByLab.get(lab) ?? pulumi.output(chooseProxy(lab, plan));
  proxyByLab.set(lab, proxy);
  return proxy;
}

/** Renders something for the nodes with their proxy in place of this shell's. A password in it makes the result secret. */
export function withNodeProxy<T>(
  lab: pulumi.Resource,
  blueprint: Blueprint,
  render: (built: Blueprint) => T,
): pulumi.Output<T> {
  const { plan } = blueprint;
  return nodeProxyOf(lab, plan).apply(({ url, noProxy }) => {
    // The exemptions must keep their order, since a new text restarts the container runtime.
    const proxy = { ...plan.proxy, url, noProxy, noProxyConfigured: true };
    return secretIf(hasPassword(proxy), render({ ...blueprint, plan: { ...plan, proxy } }));
  }) as pulumi.Output<T>;
}
