import * as pulumi from "@pulumi/pulumi";
import type { Blueprint } from "../distributions";
import { apiUrl, hostsLines } from "../distributions/summary";
import { kubeconfig } from "../plan/kubeconfig";
import type { Node } from "../plan/plan";
import { ClusterAdmin } from "./cluster-admin";
import { Guest } from "./guest";
import { Infrastructure } from "./infrastructure";
import { Installer } from "./installer";
import type { Machine } from "./machine";

export interface LabArgs extends Blueprint {
  /** Whether the user's inventory variables are a Pulumi secret. */
  secretVariables: boolean;
}

/** A whole lab. docs/configuration.md describes its outputs. */
export class Lab extends pulumi.ComponentResource {
  readonly apiUrl: string;
  /** These two are empty where the distribution has none. */
  readonly consoleUrl: string;
  readonly registryUrl: string;
  readonly nodes: Node[];
  readonly hostsEntries: string[];
  readonly adminUser: string;
  readonly caCertificate: pulumi.Output<string>;
  readonly adminPassword: pulumi.Output<string>;
  readonly kubeconfig: pulumi.Output<string>;
  readonly sshPrivateKey: pulumi.Output<string>;

  constructor(name: string, args: LabArgs, opts?: pulumi.ComponentResourceOptions) {
    super("okd-lab:index:Lab", name, {}, opts);
    const { plan, distribution } = args;
    const child = { parent: this };

    const { machines, keys, libvirtName } = new Infrastructure(name, args, child);
    const [master, ...workers] = machines as [Machine, ...Machine[]];
    const guests = machines.map((machine) => new Guest(`${name}-${machine.node.name}`, { ...args, machine }, child));
    const guestsReady = guests.flatMap(({ ready }) => ready);
    const installer = new Installer(name, { ...args, master, workers, guestsReady }, child);
    const password = pulumi.secret<string>(plan.adminPassword ?? keys.password);
    const admin = new ClusterAdmin(name, { ...args, master, installer, password, salt: keys.salt }, child);

    this.apiUrl = apiUrl(args);
    ({ consoleUrl: this.consoleUrl = "", registryUrl: this.registryUrl = "" } = distribution.endpoints(plan));
    this.nodes = plan.nodes;
    this.hostsEntries = hostsLines(args);
    this.adminUser = plan.adminUser;
    this.caCertificate = pulumi.unsecret(installer.api.ca);
    this.adminPassword = password;
    this.kubeconfig = admin.api.apply((api) => kubeconfig(libvirtName, plan.adminUser, api));
    this.sshPrivateKey = keys.privateKey;
    this.registerOutputs();
  }
}
