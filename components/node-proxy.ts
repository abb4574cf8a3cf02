/** Gives the nodes the proxy that their lab was built with, whichever shell this run comes from. */
import * as pulumi from "@pulumi/pulumi";
import { labExemptions } from "./config/lab-proxy";
import { freshProxy, keptProxy, type NodeProxy, proxyInScripts } from "./config/node-proxy";
import { masterOf, type Plan } from "./config/plan";
import { hasPassword } from "./config/proxy";
import type { Blueprint } from "./distributions/distribution";
import { secretIf } from "./resources";
import { nameIn, type Stored, storedResources } from "./stored";

/** Undefined until the first master is ready for the installer, so that a first run which failed pins no wrong proxy. */
function builtWith(stored: Stored[], lab: string, plan: Plan): NodeProxy | undefined {
  const master = `${lab}-${masterOf(plan).name}`;
  const all = (type: string): Stored[] => stored.filter((each) => each.type === `okd-lab:index:${type}`);
  const named = (type: string, name: string): Stored[] => all(type).filter((each) => each.name === name);

  const record = named("Guest", master)[0]?.outputs.proxy as NodeProxy | undefined;
  if (record) return record;
  if (!named("Preload", `${master}-preload`).length) return undefined;

  // Version 0.1.0 has built this lab, so only its scripts tell.
  const steps = [
    ...named("Script", `${master}-proxy`),
    ...named("Script", `${master}-way-out`),
    ...all("Script").filter(({ name }) => name.startsWith(`${lab}-addon-`)),
  ];
  return proxyInScripts(steps.map(({ outputs }) => String(outputs.script)));
}

async function decide(lab: pulumi.Resource, plan: Plan): Promise<NodeProxy> {
  // An Output made from the URN would depend on the whole Lab, and a step that took it would wait for itself.
  const name = nameIn(await new Promise<string>((resolve) => lab.urn.apply(resolve)));
  const fresh = freshProxy(plan.proxy, labExemptions(plan));
  const built = builtWith(await storedResources(), name, plan);
  const proxy = built ? keptProxy(built, fresh) : fresh;
  if (fresh.url && fresh.url !== proxy.url) {
    const kept = proxy.url ? "keep the proxy that the lab was built with" : "were built with no proxy, and get none";
    await pulumi.log.info(`The nodes ${kept}. To give them this shell's proxy, set proxy.url.`, lab);
  }
  return proxy;
}

const decided = new WeakMap<pulumi.Resource, pulumi.Output<NodeProxy>>();

/** The proxy for this Lab's nodes. It depends on no resource's outputs, and so is known in every preview. */
export function nodeProxyOf(lab: pulumi.Resource, plan: Plan): pulumi.Output<NodeProxy> {
  const proxy = decided.get(lab) ?? pulumi.output(decide(lab, plan));
  decided.set(lab, proxy);
  return proxy;
}

/** Renders something for the nodes with their proxy in place of this shell's. A password in it makes the result secret. */
export function withNodeProxy<T>(
  lab: pulumi.Resource,
  blueprint: Blueprint,
  render: (built: Blueprint) => T,
): pulumi.Output<T> {
  const { plan, distribution, warnings } = blueprint;
  return nodeProxyOf(lab, plan).apply(({ url, noProxy }) => {
    // The exemptions must keep their order, since a new text restarts the container runtime.
    const proxy = { ...plan.proxy, url, noProxy, noProxyConfigured: true };
    return secretIf(hasPassword(proxy), render({ plan: { ...plan, proxy }, distribution, warnings }));
  }) as pulumi.Output<T>;
}
