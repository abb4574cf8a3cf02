import * as pulumi from "@pulumi/pulumi";
import type { Blueprint } from "../distributions";
import { stampOf } from "../distributions/files";
import { hostsScript } from "../distributions/scripts";
import type { Machine } from "./machine";
import { LabResource, scriptStep } from "./resources";

/** Makes one machine ready for the installer. It waits for no other machine. */
export class Guest extends pulumi.ComponentResource {
  readonly ready: pulumi.Resource[];

  constructor(name: string, args: Blueprint & { machine: Machine }, opts: pulumi.ComponentResourceOptions) {
    super("okd-lab:index:Guest", name, {}, opts);
    const { plan, distribution } = args;
    const { node, connection, volume, booted } = args.machine;
    const after = (...dependsOn: pulumi.Resource[]): pulumi.CustomResourceOptions => ({ parent: this, dependsOn });
    const target = { connection, trigger: volume };

    const hosts = scriptStep(`${name}-hosts`, { ...target, script: hostsScript(plan) }, after(booted));
    const uploads = distribution.uploads(plan, node).map(({ name: what, ...upload }) => {
      const stamp = upload.content.kind === "local" ? stampOf(upload.content.path, upload.part) : undefined;
      return new LabResource("Upload", `${name}-${what}`, { connection, volume, ...upload, stamp }, after(booted));
    });
    const prepare = scriptStep(
      `${name}-prepare`,
      { ...target, script: distribution.prepare(plan, node) },
      after(hosts, ...uploads),
    );
    const preload = new LabResource(
      "Preload",
      `${name}-preload`,
      { connection, volume, images: distribution.images(plan, node), script: distribution.preload },
      after(prepare),
    );

    this.ready = [hosts, prepare, preload];
    this.registerOutputs();
  }
}
