import * as pulumi from "@pulumi/pulumi";
import type { Blueprint } from "../distributions";
import { proxyScripts, wayOutScript } from "../distributions/inspection";
import { stamped } from "../distributions/layer";
import { hostsScript, preloadScript } from "../distributions/scripts";
import { hasPassword } from "../plan/proxy";
import type { Machine } from "./machine";
import { LabResource, proxyInput, scriptStep, secretIf } from "./resources";

/** Makes one machine ready for the installer. It waits for no other machine. */
export class Guest extends pulumi.ComponentResource {
  readonly ready: pulumi.Resource[];

  constructor(
    name: string,
    args: Blueprint & { machine: Machine; libvirtName: string },
    opts: pulumi.ComponentResourceOptions,
  ) {
    super("okd-lab:index:Guest", name, {}, opts);
    const { plan, distribution } = args;
    const { node, connection, volume, disk, booted } = args.machine;
    const after = (...dependsOn: pulumi.Resource[]): pulumi.CustomResourceOptions => ({ parent: this, dependsOn });
    const target = { on: args.machine, trigger: volume };
    const proxy = proxyInput(plan);
    const step = (suffix: string, what: string, text: string, undo?: string): pulumi.Resource => {
      const script = secretIf(hasPassword(plan.proxy), text);
      const inputs = {
        targets: pulumi.output([{ node: node.name, connection }]),
        volumes: pulumi.all([volume]),
        what,
        script,
        undo,
      };
      return new LabResource("Script", `${name}-${suffix}`, inputs, { ...after(booted), deletedWith: disk });
    };

    const [wayOut, proxied] = [wayOutScript(args, args.libvirtName, node), proxyScripts(args)];
    const outside = [
      ...(wayOut ? [step("way-out", "reach the packages", wayOut)] : []),
      ...(proxied ? [step("proxy", "set the proxy", proxied.script, proxied.undo)] : []),
    ];
    const hosts = scriptStep(`${name}-hosts`, { ...target, script: hostsScript(plan) }, after(booted));
    const uploads = distribution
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
      { ...target, script: distribution.prepare(plan, node) },
      after(hosts, ...uploads, ...outside),
    );
    const preload = new LabResource(
      "Preload",
      `${name}-preload`,
      {
        connection,
        volume,
        images: distribution.images(plan, node),
        script: preloadScript(distribution.runtime(plan)),
        proxy,
      },
      after(prepare),
    );

    this.ready = [hosts, prepare, preload];
    this.registerOutputs();
  }
}
