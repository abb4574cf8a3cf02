import * as pulumi from "@pulumi/pulumi";
import { masterOf } from "./config/plan";
import type { Blueprint } from "./distributions/distribution";
import { packageAccessScript, proxyScripts } from "./distributions/inspection";
import { imagesOf } from "./distributions/node-images";
import { stamped } from "./distributions/prepared-image";
import { hostsScript } from "./distributions/scripts";
import type { Machine } from "./machine";
import { nodeProxyOf, OLD_PACKAGE_ACCESS_STEP, withNodeProxy } from "./node-proxy";
import { hasPackedNodes } from "./packs/planned";
import { preloadStep } from "./preload";
import { LabResource, proxyInput, scriptStep } from "./resources";

/** Makes one node ready for the installer. It waits for no other node. */
export class Guest extends pulumi.ComponentResource {
  readonly ready: pulumi.Resource[];

  constructor(
    name: string,
    args: Blueprint & { machine: Machine; libvirtName: string },
    opts: pulumi.ComponentResourceOptions & { parent: pulumi.Resource },
  ) {
    super("okd-lab:index:Guest", name, {}, opts);
    const { plan, distribution, libvirtName } = args;
    const { node, connection, volume, disk, booted, fromPack } = args.machine;
    const lab = opts.parent;
    const afterBoot = { parent: this, dependsOn: [booted] };
    const target = { on: args.machine, trigger: volume };
    const proxy = proxyInput(plan);
    const scriptInputs = { targets: pulumi.output([{ node: node.name, connection }]), volumes: pulumi.all([volume]) };
    const scriptOptions = { ...afterBoot, deletedWith: disk };

    const isPrepared = fromPack?.isUnpacked;
    const hasSameHosts = fromPack && (hasPackedNodes(plan) ? isPrepared : false);

    const accessChecks: pulumi.Resource[] = [];
    if (packageAccessScript(args, libvirtName, node)) {
      const script = withNodeProxy(lab, args, (built) => packageAccessScript(built, libvirtName, node) ?? "");
      const inputs = { ...scriptInputs, what: "reach the packages", script, inPack: isPrepared };
      const options = { ...scriptOptions, aliases: [{ name: `${name}-${OLD_PACKAGE_ACCESS_STEP}` }] };
      accessChecks.push(new LabResource("Script", `${name}-package-access`, inputs, options));
    }
    // Only the state says whether the nodes have a proxy. A preview reads the state too, and so shows this step.
    const proxyScript = withNodeProxy(lab, args, (built) => proxyScripts(built)?.script ?? "");
    const proxySet = pulumi.unsecret(withNodeProxy(lab, args, proxyScripts)).apply((scripts) => {
      if (!scripts) return booted;
      const inputs = { ...scriptInputs, what: "set the proxy", script: proxyScript, undo: scripts.undo };
      return new LabResource("Script", `${name}-proxy`, inputs, scriptOptions);
    });
    const { aliases } = distribution.access.endpoints(plan);
    const hosts = scriptStep(
      `${name}-hosts`,
      { ...target, script: hostsScript(plan, aliases), inPack: hasSameHosts },
      afterBoot,
    );
    const uploads = distribution.guest.uploads(plan, node).map((upload) => {
      // A pack's disks have these, and their sources may be gone.
      const keepsExisting = plan.pack && ["download", "git"].includes(upload.content.kind);
      const inputs = { connection, volume, ...stamped(upload), keepsExisting, proxy };
      return new LabResource("Upload", `${name}-${upload.name}`, inputs, afterBoot);
    });
    const prepare = scriptStep(
      `${name}-prepare`,
      { ...target, script: distribution.guest.prepare(plan, node), inPack: isPrepared },
      { parent: this, dependsOn: [hosts, ...uploads, ...accessChecks, proxySet] },
    );
    const wanted = { machine: args.machine, images: imagesOf(args, node).cluster };
    const preload = preloadStep(`${name}-preload`, args, wanted, { parent: this, dependsOn: [prepare] });

    this.ready = [hosts, prepare, preload];
    // Later runs read this record. It waits for the last step, so that a change which has failed leaves the old one.
    const record = preload.id.apply(() => pulumi.secret(nodeProxyOf(lab, plan)));
    this.registerOutputs(node === masterOf(plan) ? { proxy: record } : {});
  }
}
