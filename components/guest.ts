import * as pulumi from "@pulumi/pulumi";
import { stampedImage } from "../common/stamps";
import { masterOf } from "./config/plan";
import type { Blueprint } from "./distributions/distribution";
import { packageAccessScript, proxyScripts } from "./distributions/inspection";
import { stamped } from "./distributions/prepared-image";
import { hostsScript, preloadScript } from "./distributions/scripts";
import type { Machine } from "./machine";
import { nodeProxyOf, withNodeProxy } from "./node-proxy";
import { LabResource, proxyInput, scriptStep } from "./resources";

/** Makes one machine ready for the installer. It waits for no other machine. */
export class Guest extends pulumi.ComponentResource {
  readonly ready: pulumi.Resource[];

  constructor(
    name: string,
    args: Blueprint & { machine: Machine; libvirtName: string },
    opts: pulumi.ComponentResourceOptions & { parent: pulumi.Resource },
  ) {
    super("okd-lab:index:Guest", name, {}, opts);
    const { plan, distribution } = args;
    const { node, connection, volume, disk, booted } = args.machine;
    const lab = opts.parent;
    const after = (...dependsOn: pulumi.Input<pulumi.Resource>[]): pulumi.CustomResourceOptions => ({
      parent: this,
      dependsOn,
    });
    const target = { on: args.machine, trigger: volume };
    const proxy = proxyInput(plan);
    const step = (suffix: string, what: string, script: pulumi.Input<string>, undo?: string): pulumi.Resource => {
      const inputs = {
        targets: pulumi.output([{ node: node.name, connection }]),
        volumes: pulumi.all([volume]),
        what,
        script,
        undo,
      };
      return new LabResource("Script", `${name}-${suffix}`, inputs, { ...after(booted), deletedWith: disk });
    };

    const wayOut = (built: Blueprint): string => packageAccessScript(built, args.libvirtName, node) ?? "";
    const reached = wayOut(args) ? [step("way-out", "reach the packages", withNodeProxy(lab, args, wayOut))] : [];
    // Only the state says whether the nodes have a proxy. That is known in a preview too, which thus shows this step.
    const proxyScript = withNodeProxy(lab, args, (built) => proxyScripts(built)?.script ?? "");
    const proxied = pulumi
      .unsecret(withNodeProxy(lab, args, proxyScripts))
      .apply((scripts) => (scripts ? step("proxy", "set the proxy", proxyScript, scripts.undo) : booted));
    const hosts = scriptStep(`${name}-hosts`, { ...target, script: hostsScript(plan) }, after(booted));
    const uploads = distribution.guest
      .uploads(plan, node)
      .map(
        (upload) =>
          new LabResource(
            "Upload",
            `${name}-${upload.name}`,
            { connection, volume, ...stamped(upload), proxy },
            after(booted),
          ),
      );
    const prepare = scriptStep(
      `${name}-prepare`,
      { ...target, script: distribution.guest.prepare(plan, node) },
      after(hosts, ...uploads, ...reached, proxied),
    );
    const preload = new LabResource(
      "Preload",
      `${name}-preload`,
      {
        connection,
        volume,
        images: distribution.guest.images(plan, node).map(stampedImage),
        script: preloadScript(distribution.guest.runtime(plan)),
        proxy,
      },
      after(prepare),
    );

    this.ready = [hosts, prepare, preload];
    // Later runs read this record. It waits for the last step, so that a change which has failed leaves the old one.
    const record = preload.id.apply(() => pulumi.secret(nodeProxyOf(lab, plan)));
    this.registerOutputs(node === masterOf(plan) ? { proxy: record } : {});
  }
}
