import * as pulumi from "@pulumi/pulumi";
import { digest } from "../common/digest";
import { type ApiAccess, apiAccess } from "../common/kubeconfig";
import { isControlPlane, type Node } from "../common/node";
import type { Inspection } from "../common/playbook";
import type { Tunnel } from "../common/remote";
import { joinersOf } from "./config/plan";
import { labDestinations } from "./distributions/destinations";
import { type Blueprint, INSTALLER_FOLDER } from "./distributions/distribution";
import { idleVariables } from "./distributions/idle-variables";
import { inspectionScripts, inspectionVariables } from "./distributions/inspection";
import { furtherInputs, hostVariablesOf, installerFileScripts } from "./distributions/installer-inputs";
import { certificateScript } from "./distributions/scripts";
import { apiUrl } from "./distributions/summary";
import { type Machine, powerOf } from "./machine";
import { withNodeProxy } from "./node-proxy";
import { takeOver } from "./packs/takeover";
import { LabResource, scriptStep, secretIf } from "./resources";

export interface InstallerArgs extends Blueprint {
  /** The first master, which runs the playbooks. */
  master: Machine;
  machines: Machine[];
  tunnel?: Tunnel;
  libvirtName: string;
  /** The last steps of every guest. */
  guestsReady: pulumi.Resource[];
  /** Whether the user's inventory variables are a Pulumi secret. */
  secretVariables: boolean;
}

/** The step that puts the user's files beside the inventory, if there are any. */
function copyFiles(
  name: string,
  { plan, master, guestsReady }: InstallerArgs,
  parent: pulumi.Resource,
): pulumi.Resource[] {
  const scripts = installerFileScripts(plan);
  if (!scripts) return [];
  const inputs = {
    what: "copy the installer's files",
    script: pulumi.secret(scripts.script),
    undo: scripts.undo,
    targets: pulumi.output([{ node: master.node.name, connection: master.connection }]),
    volumes: pulumi.all([master.volume]),
  };
  const options = { parent, dependsOn: guestsReady, deletedWith: master.disk };
  return [new LabResource("Script", `${name}-installer-files`, inputs, options)];
}

/** From prepared guests to a cluster that has every worker. */
export class Installer extends pulumi.ComponentResource {
  readonly install: pulumi.CustomResource;
  /** The program's own way into the API, with full rights. */
  readonly api: pulumi.Output<ApiAccess>;
  readonly controlPlane: pulumi.Resource;
  readonly memberships: pulumi.Resource[];

  constructor(name: string, args: InstallerArgs, opts: pulumi.ComponentResourceOptions & { parent: pulumi.Resource }) {
    super("okd-lab:index:Installer", name, {}, opts);
    const { plan, distribution, master, machines, guestsReady } = args;
    const core = machines.filter(({ node }) => isControlPlane(node.role));
    const joiners = machines.filter((machine) => !core.includes(machine));
    const runs = distribution.installer.playbooks(plan);
    const lab = opts.parent;
    const inventory = (joining?: Node): pulumi.Output<string> => {
      const text = withNodeProxy(lab, args, (built) => distribution.installer.inventory(built.plan, joining));
      return args.secretVariables ? pulumi.secret(text) : text;
    };
    const scripts = withNodeProxy(lab, args, (built) => inspectionScripts(built, args.libvirtName));
    const inspection = (checked: Machine[], joining?: Node): pulumi.Output<Inspection> =>
      pulumi.secret({
        checks: scripts.checks,
        evidence: scripts.evidence,
        nodes: checked.map(({ node, connection }) => ({
          name: node.name,
          connection,
          variables: inspectionVariables(args, node, joining),
        })),
      });
    const variables = distribution.installer.variables(plan);
    const { files, expressions, hostVariables } = furtherInputs(plan, variables);
    const asVariables = <T>(value?: T): pulumi.Input<T> | undefined => value && secretIf(args.secretVariables, value);
    const onMaster = {
      master: master.connection,
      folder: INSTALLER_FOLDER,
      attempts: plan.install.attempts,
      files: files && pulumi.secret(files),
    };
    // If the joining nodes' variables change before the install has passed, the prerequisites have to run again first.
    const ofJoiners = hostVariablesOf(plan, joinersOf(plan));
    const joinersStamp = ofJoiners ? [pulumi.secret(digest(ofJoiners))] : [];
    const cluster = {
      ...onMaster,
      volume: master.volume,
      machines: pulumi.all([...machines.map(({ volume }) => volume), ...joinersStamp]),
      variables: secretIf(args.secretVariables, variables),
      expressions,
      hostVariables: asVariables(hostVariables),
      idleVariables: idleVariables(plan),
      inventory: inventory(),
      inspection: inspection(machines),
      inPack: master.fromPack?.isUnpacked,
    };

    const prerequisites = new LabResource(
      "Playbook",
      `${name}-prerequisites`,
      { ...cluster, ...runs.prerequisites, job: "prerequisites" },
      { parent: this, dependsOn: [...guestsReady, ...copyFiles(name, args, this)] },
    );
    const install = new LabResource(
      "Playbook",
      `${name}-install`,
      {
        ...cluster,
        ...runs.install,
        job: "install",
        core: pulumi.output(Object.fromEntries(core.slice(1).map(({ node, volume }) => [node.name, volume]))),
        fixedSettings: {
          "The master": core.map(({ node }) => node.name).join(", "),
          ...distribution.installer.fixedSettings(plan),
        },
        after: { job: "prerequisites", playbook: runs.prerequisites.playbook },
      },
      { parent: this, dependsOn: [prerequisites] },
    );

    const script = certificateScript(distribution.access.caFolder, "okd-lab", "system:masters");
    const certificate = scriptStep(
      `${name}-kubeconfig`,
      // An update would make its output unknown in the preview, which replaces the Kubernetes provider and all it made.
      { on: master, trigger: install.id, script, secret: true, runsOnce: true },
      { parent: this },
    );
    const api = certificate.stdout.apply((printed) => apiAccess(apiUrl(args), printed, args.tunnel));

    this.install = install;
    this.api = api;
    const tunnel = args.tunnel && { ...args.tunnel, destinations: labDestinations(args) };
    const withDestinations = api.apply((access) => ({ ...access, ...(tunnel && { tunnel }) }));
    const power = powerOf(core);
    const ready = { install: install.id, api: withDestinations, master: master.node.fqdn, power };
    this.controlPlane = new LabResource("ControlPlane", `${name}-api`, ready, {
      parent: this,
      dependsOn: takeOver(name, { ...args, api: withDestinations }, { parent: this }),
    });
    this.memberships = joiners.map((worker) => {
      const { node, volume } = worker;
      return new LabResource(
        "Membership",
        `${name}-${node.name}-membership`,
        {
          ...onMaster,
          ...runs.join,
          machines: pulumi.all([master.volume, volume]),
          inventory: inventory(node),
          hostVariables: asVariables(hostVariablesOf(plan, [node])),
          inspection: inspection([master, worker], node),
          node: node.fqdn,
          volume,
          install: install.id,
          api,
          power,
          drain: distribution.installer.drain(plan, node),
          labels: distribution.installer.labels?.(node),
          inPack: worker.fromPack?.isUnpacked,
        },
        { parent: this, dependsOn: [...guestsReady, this.controlPlane], deletedWith: install },
      );
    });
    this.registerOutputs();
  }
}
