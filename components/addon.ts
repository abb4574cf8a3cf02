import * as pulumi from "@pulumi/pulumi";
import { digest } from "../common/digest";
import { withVariables } from "../common/shell";
import { addonObjects } from "./addon-objects";
import { addonHolding, addonsOf, type EnabledAddon } from "./addons";
import type { NodeStep } from "./addons/addon";
import type { Blueprint } from "./distributions/distribution";
import { imagesOf } from "./distributions/node-images";
import { unloadScript } from "./distributions/scripts";
import type { Installer } from "./installer";
import type { Machine } from "./machine";
import { withNodeProxy } from "./node-proxy";
import { preloadStep } from "./preload";
import type { Recorded } from "./recorded";
import { LabResource, proxyInput } from "./resources";

export interface AddonArgs extends Blueprint {
  addon: EnabledAddon;
  /** The master first. */
  machines: Machine[];
  guestsReady: pulumi.Resource[];
  recorded: Recorded;
}

export interface AddonSteps {
  proof: pulumi.CustomResource;
  afterProof: pulumi.Resource[];
}

/** One add-on. All of it is under this component, so turning it on or off changes nothing else. */
export class Addon extends pulumi.ComponentResource {
  /** What must pass before the installer starts. */
  readonly checked: pulumi.Resource[];
  private readonly lab: pulumi.Resource;

  constructor(
    private readonly prefix: string,
    private readonly args: AddonArgs,
    opts: pulumi.ComponentResourceOptions & { parent: pulumi.Resource },
  ) {
    super("okd-lab:index:Addon", prefix, {}, opts);
    this.lab = opts.parent;
    this.checked = this.steps("prepared", args.guestsReady);
  }

  /** Makes the rest, once there is a cluster. Gives the last steps. */
  deploy(installer: Installer, provider: pulumi.ProviderResource, earlier: pulumi.Resource[]): AddonSteps {
    const { addon, plan, guestsReady, recorded } = this.args;
    const ca = pulumi.unsecret(installer.api.ca);
    const ready = [...guestsReady, ...this.checked, installer.controlPlane, ...installer.memberships, ...earlier];
    const dependsOn = [...ready, ...this.preloads(), ...this.steps("installed", ready, ca)];
    // A node that restarts for a new size, or gets a new disk, can break an add-on.
    const hardware = this.args.machines.map(({ volume, node: { cpus, memoryMiB, diskGiB, extraDisksGiB } }) => [
      volume,
      cpus,
      memoryMiB,
      diskGiB,
      ...(extraDisksGiB ? [extraDisksGiB.length] : []),
    ]);
    const machines = pulumi.output(hardware).apply((known) => digest(known));
    const cluster = {
      provider,
      api: installer.api,
      machines,
      proxy: proxyInput(plan),
      recorded,
      packed: plan.pack?.objects ?? {},
    };
    const proof = addonObjects(this.prefix, addon, cluster, {
      parent: this,
      dependsOn,
      deletedWith: installer.install,
    });
    const afterProof = this.steps("proved", [proof], ca);
    this.registerOutputs();
    return { proof, afterProof };
  }

  private preloads(): pulumi.Resource[] {
    const { addon, machines, plan, distribution, guestsReady } = this.args;
    return machines.flatMap((machine) => {
      const { cluster, addons } = imagesOf(this.args, machine.node);
      const images = (addons[addon.name] ?? []).filter(({ name }) => !cluster.some((each) => each.name === name));
      if (!images.length) return [];
      // Several add-ons use BusyBox.
      const alone = images.filter(({ name }) => name !== distribution.guest.tools(plan).busybox.name);
      const undo = alone.length ? unloadScript(distribution.guest.runtime(plan), alone) : undefined;
      const options = { parent: this, dependsOn: guestsReady, deletedWith: machine.disk };
      return preloadStep(`${this.prefix}-${machine.node.name}-preload`, this.args, { machine, images, undo }, options);
    });
  }

  /** Makes the steps of one stage, which run one after the other. */
  private steps(when: NodeStep["when"], after: pulumi.Resource[], ca = pulumi.output("")): pulumi.Resource[] {
    const { addon, machines } = this.args;
    const made: pulumi.Resource[] = [];
    for (const step of addon.steps.filter((each) => each.when === when)) {
      const { name, nodes, what, undo, subject, secret, isCheck } = step;
      const on = machines.filter(({ node }) => nodes.includes(node));
      // A check has the proxy's URL in it, which must be the one that the lab was built with.
      const script = withNodeProxy(this.lab, this.args, (built) => {
        const steps = addonsOf(built).find((each) => each.name === addon.name)?.steps;
        return steps?.find((each) => each.name === name)?.script ?? "";
      });
      const text = pulumi.all([ca, script]).apply(([CLUSTER_CA, body]) => withVariables({ CLUSTER_CA }, body));
      const inputs = {
        targets: pulumi.output(on.map(({ node, connection }) => ({ node: node.name, connection }))),
        volumes: pulumi.all(on.map(({ volume }) => volume)),
        script: secret ? pulumi.secret(text) : text,
        what,
        undo,
        subject,
        isCheck,
        holds: addonHolding(addon.name, name),
      };
      const options = { parent: this, dependsOn: [...after, ...made], deletedWith: machines[0]?.disk };
      made.push(new LabResource("Script", `${this.prefix}-${name}`, inputs, options));
    }
    return made;
  }
}
