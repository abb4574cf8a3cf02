/** The inputs of our resources: all that components and provider share. */
import type { AddonName } from "./addons";
import type { Folder, Image } from "./artefact";
import type { CoreService } from "./core-service";
import type { KubeObject } from "./kube-object";
import type { ApiAccess } from "./kubeconfig";
import type { MachineInputs } from "./machine-inputs";
import type { Connection } from "./node";
import type { PlaybookRun } from "./playbook";
import type { Proxy, Requirements } from "./requirements";
import type { PlannedUser } from "./users";

/** What the Credentials resource generates. Its id marks the lab's libvirt objects. */
export interface Keys {
  privateKey: string;
  publicKey: string;
  hostPrivateKey: string;
  hostPublicKey: string;
  password: string;
  /** The salt is kept so that one password always gives one hash. */
  salt: string;
}

/** What it takes to tell whether a cluster is healthy. */
export interface Cluster {
  api: ApiAccess;
  /** The nodes that have joined it. The first master comes first. */
  members: { node: string; fqdn: string; connection: Connection }[];
  /** The namespaces of the pods that a healthy cluster needs. */
  namespaces: string[];
  /** A script that approves the members' certificate requests, if the cluster does not do that itself. */
  approve?: string;
  services?: CoreService[];
}

interface AfterPower {
  /** When each VM that this resource needs was last found ready. It is unknown in a preview that would start one. */
  power: string[];
}

export interface Inputs extends MachineInputs {
  Preflight: Requirements;
  Credentials: object;
  /** `source` is the value of `startFrom`, `pack` is the pack's id, and `stack` is the name that it is kept under. */
  Pack: {
    source: string;
    pack: string;
    stack: string;
    proxy?: Proxy;
    /** Why the stack could not start from the pack, and whether that matters since it has yet to start. */
    obstacles: string[];
    isBlocked: boolean;
  };
  /** With `keepsExisting`, a folder that a new disk has already is left as it is. */
  Upload: Folder & { connection: Connection; volume: string; keepsExisting?: boolean; proxy?: Proxy };
  Preload: {
    connection: Connection;
    volume: string;
    images: Image[];
    script: string;
    undo?: string;
    /** A script that prints the names of the node's images. With it, those are not fetched, as their sources may be gone. */
    listPresent?: string;
    proxy?: Proxy;
  };
  Script: {
    /** This continues "Could not ...". */
    what: string;
    script: string;
    undo?: string;
    /** What the script acts on. For a new subject, the script is undone and then run again. */
    subject?: string;
    /** Whether a change of its text is no reason to run it again. */
    runsOnce?: boolean;
    /** Whether `lab verify` runs it too. */
    isCheck?: boolean;
    targets: { node: string; connection: Connection }[];
    volumes: string[];
  };
  /** `unrecorded` are the API paths of the add-on's objects that this run has yet to make, stage by stage. */
  ObjectClaim: { api: ApiAccess; made: string; unrecorded: string[][] };
  /** `isAsPacked` says that the packer has given the cluster this very version. */
  PackedObject: { api: ApiAccess; object: KubeObject; isAsPacked: boolean };
  /** `made` is a hash of the add-on's objects, and `machines` is one of the nodes' disks and sizes. */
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
    fixedSettings?: Record<string, string>;
    /** A job that must have run on the same machines. It runs first if it has not. */
    after?: { job: string; playbook: string };
  };
  Takeover: AfterPower &
    Pick<Cluster, "api" | "approve"> & {
      /** The pack's nodes, the first master first. `check` prints "fresh", "expired" or nothing. */
      nodes: (Cluster["members"][number] & { isMember: boolean; check: string })[];
      /** The full names of the pack's workers that the stack does without. */
      leftOut: string[];
      caFolder: string;
      /** A script that gives a node the certificate and key in `$PEM`. */
      giveCertificate?: string;
    };
  ControlPlane: AfterPower & { install: string; api: ApiAccess; master: string };
  Membership: PlaybookRun &
    AfterPower & {
      node: string;
      volume: string;
      install: string;
      api: ApiAccess;
      drain: string;
      labels?: Record<string, string>;
    };
  AdminBinding: AfterPower & { install: string; api: ApiAccess; user: string };
  /** `login` is given for a cluster that takes passwords. */
  Login: { install: string; api: ApiAccess; user: string; login?: { path: string; password: string } };
  /** The logins beside the admin's. The master's `caFolder` has the CA that signs their certificates. */
  Logins: AfterPower & {
    install: string;
    api: ApiAccess;
    master: Connection;
    caFolder: string;
    users: PlannedUser[];
    hasPasswords: boolean;
  };
  /** A user's project. */
  Project: AfterPower & { install: string; api: ApiAccess; name: string; user: string };
  ManifestSetup: {
    install: string;
    api: ApiAccess;
    /** The kinds that the cluster must serve already, each with the file and line of an object that has it. */
    kinds: { apiVersion: string; kind: string; where: string }[];
    /** The namespaces that objects are in, and that no manifest defines. */
    namespaces: string[];
    /** The other namespaces that objects are in, which a manifest or a user defines. */
    defined: string[];
    /** By object: a hash of those of its fields whose change would replace it, and so lose its data. */
    fixed: Record<string, string>;
    /** Those of these objects that an earlier run has made. */
    existing: string[];
  };
  /** It stands for the data in one object from a manifest, since another provider's resource cannot have `holds`. */
  ObjectData: object;
  /** `admin` is the admin user's own way into the API. `deletesFollow` says that this run removes a node or an add-on. */
  Health: Cluster & AfterPower & { install: string; admin: ApiAccess; deletesFollow: boolean };
}

/** The user's data in one resource. Each loss is a clause with no full stop. */
export interface Holding {
  /** What is lost when the resource is deleted or replaced. */
  losses: string[];
  /** Whether making the resource in a lab that is in use loses the same. */
  alsoWhenMade?: boolean;
  /** What is lost when nodes restart or go. Their names follow this clause. */
  whenNodesStop?: string;
}

/** Inputs that any of our resources may have. They describe it, and a change of them does nothing. */
export interface Description {
  /** The name of the Lab that it is part of. */
  lab?: string;
  holds?: Holding;
  /** Whether the packed disks have its result already, so that making it takes no work. */
  inPack?: boolean;
}

/** Any resource, as a program declares it or as a state has it. */
export interface Resource {
  /** The whole token, such as `okd-lab:index:Volume`. */
  type: string;
  name: string;
  inputs: Description & object;
  outputs?: object;
}

export function tokenOf(type: keyof Inputs): string {
  return `okd-lab:index:${type}`;
}

/** Those of the resources that have this type of ours. */
export function ofType<Type extends keyof Inputs, Given extends Resource>(
  type: Type,
  resources: Given[],
): (Given & { inputs: Inputs[Type] })[] {
  return resources.filter((each): each is Given & { inputs: Inputs[Type] } => each.type === tokenOf(type));
}

/** The type and the name in a URN. */
export function identify(urn: string): { type: string; name: string } {
  const [, , types = "", ...name] = urn.split("::");
  return { type: types.split("$").at(-1) ?? "", name: name.join("::") };
}
