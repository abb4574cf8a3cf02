import type * as kubernetes from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import type { Settings } from "./settings";

/** The keys of the stack config. They decide which resources exist, and so are plain values. */
export interface LabArgs extends Omit<Settings, "adminPassword"> {
  /** Kept as a secret. Generated when absent. */
  adminPassword?: pulumi.Input<string>;
  /** Keeps `install.variables`, and the inventory with them, as a secret. */
  secretVariables?: boolean;
}

/** A cluster on libvirt, from its network to an admin user who has logged in. Its name prefixes its resources. */
export declare class Lab extends pulumi.ComponentResource {
  constructor(name: string, args?: LabArgs, opts?: pulumi.ComponentResourceOptions);

  /** For your own resources in the cluster. Make them `deletedWith` the Lab, so that a destroy needs no API. */
  readonly provider: kubernetes.Provider;
  readonly apiUrl: string;
  /** Empty where the distribution has no console. */
  readonly consoleUrl: string;
  /** Empty where the distribution has no registry. */
  readonly registryUrl: string;
  /** By role, the masters first, and then by name. */
  readonly nodes: {
    name: string;
    fqdn: string;
    role: "master" | "lb" | "infra" | "worker";
    address: string;
    mac: string;
    cpus: number;
    memoryMiB: number;
    diskGiB: number;
    /** Where the node has a hypervisor of its own. */
    libvirtUri?: string;
  }[];
  /** Lines for a workstation's hosts file. */
  readonly hostsEntries: string[];
  /** The addresses of the add-ons that are on. */
  readonly addons: Record<string, string>;
  readonly adminUser: string;
  readonly caCertificate: pulumi.Output<string>;
  /** A secret. */
  readonly adminPassword: pulumi.Output<string>;
  /** A secret: the admin user's, with a client certificate. */
  readonly kubeconfig: pulumi.Output<string>;
  /** A secret: for the account `centos` or `debian` on every node. */
  readonly sshPrivateKey: pulumi.Output<string>;
}

/** The arguments that the current stack's file gives, checked. */
export declare function stackConfig(): LabArgs;

type PlainProperty = "apiUrl" | "consoleUrl" | "registryUrl" | "nodes" | "hostsEntries" | "addons" | "adminUser";

/** A Lab's plain properties, for a program to export. Each is a secret where it holds a secret of the Lab's arguments. */
export declare function asStackOutputs(
  lab: Pick<Lab, PlainProperty>,
  args: LabArgs,
): { [Key in PlainProperty]: Lab[Key] | pulumi.Output<Lab[Key]> };
