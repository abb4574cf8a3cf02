import type * as kubernetes from "@pulumi/kubernetes";
import type * as pulumi from "@pulumi/pulumi";
import type { Settings } from "./settings";

/** The keys of the stack config. They decide which resources exist, and so are plain values. */
export interface LabArgs extends Omit<Settings, "adminPassword"> {
  /** The admin user's password is kept as a secret. By default the lab generates one. */
  adminPassword?: pulumi.Input<string>;
  /** When this is true, `install.variables` and the inventory are kept as secrets. */
  secretVariables?: boolean;
}

/** A cluster on libvirt, from its network to an admin user who has logged in. Its name prefixes its resources. */
export declare class Lab extends pulumi.ComponentResource {
  constructor(name: string, args?: LabArgs, opts?: pulumi.ComponentResourceOptions);

  /** Use this for your own resources in the cluster. Make them `deletedWith` the Lab, so that a destroy needs no API. */
  readonly provider: kubernetes.Provider;
  readonly apiUrl: string;
  /** The URL is empty if the distribution has no console. */
  readonly consoleUrl: string;
  /** The URL is empty if the distribution has no registry. */
  readonly registryUrl: string;
  /** The nodes are sorted by role, with the masters first, and then by name. */
  readonly nodes: {
    name: string;
    fqdn: string;
    role: "master" | "lb" | "infra" | "worker";
    address: string;
    mac: string;
    cpus: number;
    memoryMiB: number;
    diskGiB: number;
    /** The sizes of its further disks are given only if it has any. */
    extraDisksGiB?: number[];
    /** This is set only if the node has a hypervisor of its own. */
    libvirtUri?: string;
  }[];
  /** Lines for a workstation's hosts file. */
  readonly hostsEntries: string[];
  /** The addresses of the add-ons that are on. */
  readonly addons: Record<string, string>;
  readonly adminUser: string;
  readonly caCertificate: pulumi.Output<string>;
  /** The admin user's password is a secret. */
  readonly adminPassword: pulumi.Output<string>;
  /** The admin user's kubeconfig has a client certificate, and is a secret. */
  readonly kubeconfig: pulumi.Output<string>;
  /** This key logs in as `centos` or `debian` on every node, and is a secret. */
  readonly sshPrivateKey: pulumi.Output<string>;
  /** The logins from `users`, by name, as a secret. Only a cluster that takes passwords gives them one. */
  readonly users: pulumi.Output<Record<string, { project?: string; password?: string; kubeconfig: string }>>;
}

/** Reads and checks the current stack's config, and returns it as a Lab's arguments. */
export declare function stackConfig(): LabArgs;

type PlainProperty = "apiUrl" | "consoleUrl" | "registryUrl" | "nodes" | "hostsEntries" | "addons" | "adminUser";

/** A Lab's plain properties, for a program to export. Each is a secret where it holds a secret of the Lab's arguments. */
export declare function asStackOutputs(
  lab: Pick<Lab, PlainProperty>,
  args: LabArgs,
): { [Key in PlainProperty]: Lab[Key] | pulumi.Output<Lab[Key]> };
