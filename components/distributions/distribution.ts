import type { Artefact, Folder, Image } from "../../common/artefact";
import type { CoreService } from "../../common/core-service";
import type { Problem } from "../../common/errors";
import type { Node } from "../../common/node";
import type { Phase } from "../../common/playbook";
import type { Rules } from "../config/checks";
import type { Alias } from "../config/hosts";
import type { Plan } from "../config/plan";
import type { RawConfig } from "../config/schema";

/** A folder that a node needs before it is prepared. */
export interface Upload extends Folder {
  name: string;
}

/** One playbook, and how to carry on when it fails. */
export interface PlaybookSpec {
  playbook: string;
  phases: Phase[];
  /** Parts of the names of its tasks that wait for the control plane. The master's evidence is read meanwhile. */
  waits: string[];
}

/** A distribution's part in the checks and the evidence of a node. */
export interface NodeInspection {
  /** A script that calls the shell function `check` once for each check. */
  checks: string;
  /** A script that calls the shell function `show` once for each piece of evidence. */
  evidence: string;
  /** Services whose journal is evidence, beside the runtime's. */
  units: string[];
  /** Files that a node has once it is prepared, and once it is in the cluster. */
  prepared: string;
  installed: string;
  leastFreeGB: number;
  /** The ports that a master must reach on a node that joins, and the other way round. */
  portsFrom: Record<"master" | "joiner", { tcp: number[]; udp: number[] }>;
}

export interface Endpoints {
  /** The node that serves routes, and the names of those that every install has. */
  router: Node;
  routes: string[];
  apiPort: number;
  consoleUrl?: string;
  registryUrl?: string;
  /** Every name under this domain leads to the router. */
  routeDomain: string;
  /** The further names that the user's variables give to the API, to a route or to a node. */
  aliases?: Alias[];
}

/** An inventory variable that the lab itself reads. */
export interface KnownVariable {
  /** The part of its value that the lab reads. */
  part: unknown;
  /** Whether the lab takes it to be the same on every node. */
  isOfCluster: boolean;
}

/** The cluster's password file. Each master has a copy of its own, on which these scripts work. */
export interface Passwords {
  /** A script that stores the admin's bcrypt hash. It takes no lock, so it must run ahead of those of `store`. */
  storeAdmin(user: string, hash: string): string;
  /** A script that makes the named set's entries exactly these hashes, by user, and keeps all others. It takes a lock. */
  store(set: string, hashes: Record<string, string>): string;
  /** The hashes of the users that the inventory's variables list, by user. */
  inventoryUsers: Record<string, string>;
  /** The path that trades a password for a token. */
  loginPath: string;
}

/** A kind of cluster. It only renders data, which the provider then runs. Scripts run as root and are safe to repeat. */
export interface Distribution {
  /** Its name in messages. */
  title: string;
  rules: Rules;
  /** What it needs of the host that builds the lab. */
  host: {
    /** The programs that fetch or build its artefacts. */
    programs: string[];
    /** Whether its cluster is too old for the plugins that can be built from source. */
    needsOfficialPulumi: boolean;
    /** What an install writes to a node's disk. */
    filledGiB: number;
    /** What to try when its sources cannot be had. */
    sourceAdvice?: string;
    /** What to tell the user before an install on a host that lacks something. */
    warnings(plan: Plan, host: { uplink: boolean }): string[];
  };
  /** The guest image, and what a prepared image adds to it. */
  image: {
    /** The URL of one file on each package mirror. It is empty if the nodes fetch no packages. */
    mirrors(plan: Plan): string[];
    base(plan: Plan): Artefact;
    /** It has the part of `guest.prepare` that all labs and nodes share, and can use every upload but the installer. */
    script(plan: Plan): string;
    /** A file that exists on a node whose prepared image has a package repository of its own. */
    ownRepository?: string;
  };
  /** What makes a booted node ready for the installer. */
  guest: {
    /** The account on every node. */
    user: string;
    /** The service that runs containers. */
    runtime(plan: Plan): "docker" | "containerd";
    /** An image with a shell, `httpd`, `wget` and `nslookup`, and one with the program `registry`. */
    tools(plan: Plan): { busybox: Image; registry: Image };
    inspection(plan: Plan): NodeInspection;
    uploads(plan: Plan, node: Node): Upload[];
    /** A script that leaves the node with a running container runtime. */
    prepare(plan: Plan, node: Node): string;
    /** The images that the cluster itself needs on a node. Only `imagesOf` calls it. */
    images(plan: Plan, node: Node): Image[];
  };
  /** The playbooks and their inventory. */
  installer: {
    /** The inventory's variables. They never depend on the workers or on a machine's size. */
    variables(plan: Plan): Record<string, unknown>;
    /** What is wrong with the user's variables. With `node`, the plan's variables are as that node has them. */
    problems?(plan: Plan, node?: Node): Problem[];
    knownVariable?(name: string, value: unknown): KnownVariable | undefined;
    /** The settings that an installed cluster cannot change, by config key. */
    fixedSettings(plan: Plan): Record<string, string>;
    /** The whole cluster, or the control plane and one node that joins it. */
    inventory(plan: Plan, joining?: Node): string;
    /** Paths are inside the installer's folder. */
    playbooks(plan: Plan): { prerequisites: PlaybookSpec; install: PlaybookSpec; join: PlaybookSpec };
    /** A script that takes a node out of the cluster, from the master. */
    drain(plan: Plan, node: Node): string;
    /** Labels that a node must be given once it has joined. */
    labels?(node: Node): Record<string, string>;
  };
  /** What the running cluster has, and what keeps it healthy. */
  cluster: {
    /** What keeps a built cluster healthy. It rests on no config, so it serves any lab that the state has. */
    upkeep: {
      /** Where the pods run that a healthy cluster needs. */
      namespaces: string[];
      /** Paths of the certificates that a node may have, and what to do before one expires. */
      certificates: string[];
      renewal: string;
      /** Where the cluster does not do it itself: a script for the master that approves these nodes' certificate requests. */
      approve?(fqdns: string[]): string;
    };
    /** Whether a pod needs a security context constraint to get any privilege. */
    hasSccs?: boolean;
    /** Where the cluster has a registry of its own: scripts for the master that move it to this claim, and back. */
    registryStorage?(plan: Plan, claim: string): { script: string; undo: string };
    /** Where the cluster has a router, a registry and consoles: those that must answer before it counts as up. */
    coreServices?(plan: Plan): CoreService[];
  };
  /** What makes a copy of a packed lab its own, on any day. */
  copies: {
    /** A script for a node's first boot that takes the packer's passwords and proxy out of the cluster's own files. */
    disown: string;
    /** The certificates on a master that a copy cannot renew, beside the CA, and how long an install makes them last. */
    lasting?: { paths: string[]; days(plan: Plan): number };
    /**
     * Where a node cannot ask for a new certificate itself. `check` renews what it can, and prints "expired" if the
     * node needs one from the CA. `giveCertificate` gives it the certificate and key in `$PEM`.
     */
    renewal?: { check: string; giveCertificate: string };
  };
  /** How users get into the cluster. */
  access: {
    /** The folder on the master with `ca.crt` and `ca.key`. */
    caFolder: string;
    /** Undefined where the cluster has no password file. */
    passwords(plan: Plan): Passwords | undefined;
    endpoints(plan: Plan): Endpoints;
    /** The client for the workstation. If it cannot be had, `name` runs on the master with `masterKubeconfig`. */
    client(plan: Plan): { programs: Artefact; name: string; masterKubeconfig: string };
  };
}

export const INSTALLER_FOLDER = "/opt/okd-lab/installer";
export const PROXY_CA_FILE = "/opt/okd-lab/proxy-ca.crt";

/** A checked plan with the distribution that renders it. */
export interface Blueprint {
  plan: Plan;
  distribution: Distribution;
  /** The config that the plan was made from. */
  settings: RawConfig;
  warnings: string[];
}
