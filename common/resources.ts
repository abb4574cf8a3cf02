/** The inputs of our resources: all that components and provider share. */
import type { AddonName } from "./addons";
import type { Artefact, Folder, Image, PreparedImageRecipe } from "./artefact";
import type { CoreService } from "./core-service";
import type { ApiAccess } from "./kubeconfig";
import type { HypervisorRef, NetworkSpec, PoolRef } from "./libvirt";
import type { Connection, HostEntry, Node } from "./node";
import type { PlaybookRun } from "./playbook";
import type { Proxy, Requirements } from "./requirements";

/** What the Credentials resource generates. Its id marks the lab's libvirt objects. */
export interface Keys {
  privateKey: string;
  publicKey: string;
  hostPrivateKey: string;
  hostPublicKey: string;
  password: string;
  /** Kept, so that one password always gives one hash. */
  salt: string;
}

export interface Inputs {
  Preflight: Requirements;
  Credentials: object;
  /** `pool` is there for every hypervisor but the first. */
  Claim: HypervisorRef & { pool?: string };
  /** On a `bridge` it is only a record of what the guests have been told, with their gateway and name server in `outside`. */
  Network: NetworkSpec & { existing: boolean; hosts: HostEntry[]; bridge?: string; outside?: string };
  Pool: PoolRef & { path: string };
  Layer: PoolRef & {
    recipe: PreparedImageRecipe;
    /** A check that may print findings, and what runs around the recipe's script. */
    scripts: { check?: string; before: string; after: string };
    /** The node whose size and address the builder has, and that one's name in libvirt. */
    node: Node;
    master: string;
    user: string;
    via?: string;
    network: string;
    bridge?: string;
    networkConfig: string;
    proxy?: Proxy;
  };
  Volume: PoolRef & {
    /** The start of its name. */
    stem: string;
    /** Makes it a base image. */
    source?: Artefact;
    /** Changes with the content of a local `source`. */
    stamp?: string;
    /** The key of a prepared image, which is merged in if the cache has it. */
    layer?: string;
    proxy?: Proxy;
    /** Makes it a machine's disk: a layer over this volume. */
    backing?: string;
    sizeGiB?: number;
    domain?: string;
    /** What the guest has been told at its first boot, for good. */
    fqdn?: string;
    address?: string;
    role?: string;
    /** Its OKD node group, unless that is its role's. */
    group?: string;
    distribution?: string;
    /** Whether the cluster goes with it. */
    holdsCluster?: boolean;
    /** Set by a refresh that does not find a disk that holds the cluster. */
    lost?: boolean;
  };
  CloudInitDisk: PoolRef & { volume: string; userData: string; networkConfig: string };
  Domain: PoolRef & {
    name: string;
    node: string;
    fqdn: string;
    cpus: number;
    memoryMiB: number;
    diskGiB: number;
    volume: string;
    seed: string;
    network: string;
    bridge?: string;
    mac: string;
    connection: Connection;
  };
  Upload: Folder & { connection: Connection; volume: string; proxy?: Proxy };
  Preload: { connection: Connection; volume: string; images: Image[]; script: string; undo?: string; proxy?: Proxy };
  Command: { connection: Connection; stdin: string; triggers: string[] };
  Script: {
    what: string;
    script: string;
    undo?: string;
    subject?: string;
    isCheck?: boolean;
    targets: { node: string; connection: Connection }[];
    volumes: string[];
  };
  /** `made` is a hash of the add-on's objects, and `machines` one of the nodes' disks and sizes. */
  Proof: { addon: AddonName; api: ApiAccess; facts: unknown; made: string; machines?: string; proxy?: Proxy };
  Playbook: PlaybookRun & {
    job: string;
    volume: string;
    variables: Record<string, unknown>;
    /** Patterns for the names of the variables whose change is no reason to run again. */
    idleVariables?: string[];
    /** The disks of the other masters and of the load balancer, by node. */
    core?: Record<string, string>;
    /** What an installed cluster cannot change, by config key. */
    settled?: Record<string, string>;
    /** A job that must have run on the same machines. It runs first if it has not. */
    after?: { job: string; playbook: string };
  };
  ControlPlane: { install: string; api: ApiAccess; master: string };
  Membership: PlaybookRun & {
    node: string;
    volume: string;
    install: string;
    api: ApiAccess;
    drain: string;
    labels?: Record<string, string>;
  };
  Login: {
    install: string;
    api: ApiAccess;
    user: string;
    /** For a cluster that takes passwords. */
    login?: { path: string; password: string };
    /** Shown once the login has worked, unless a CoreServices step follows, which then shows it. */
    summary: string;
    servicesFollow?: boolean;
  };
  CoreServices: Pick<Inputs["Playbook"], "variables" | "idleVariables"> & {
    install: string;
    api: ApiAccess;
    services: CoreService[];
    /** A hash of the disks and sizes of the nodes that run the services, which restart when those change. */
    machines: string;
    /** Shown once all of them answer. */
    summary: string;
  };
}
