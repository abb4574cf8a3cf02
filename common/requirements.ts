import type { Artefact, Image, PreparedImageRecipe } from "./artefact";
import type { Size } from "./node";

/** What a lab asks of the host and the hypervisor before its first VM is made. */
export interface Requirements {
  /** The lab's name in libvirt, and its first master's hypervisor. */
  name: string;
  uri: string;
  programs: string[];
  /** `domain` is the VM's name in libvirt. `uri` is set for a VM on another hypervisor than the first master's. */
  machines: (Size & { node: string; domain: string; uri?: string; extraDisksGiB?: number[] })[];
  /** What an install writes to each disk. */
  filledGiB: number;
  /** What a pack's disks take in the pool before any VM has run. */
  packedGiB?: number;
  storagePath: string;
  allowUndersized: boolean;
  network: { name: string; cidr: string; existing: boolean; bridge?: string; domain: string };
  /** The ranges inside the cluster, by what they are for. */
  ranges: Record<string, string>;
  artefacts: Artefact[];
  images: Image[];
  preparedImage?: PreparedImageRecipe;
  /** The client programs for the workstation. An `up` can do without them. */
  client: Artefact;
  /** The image of the pods that `lab verify` starts. An `up` does not ask for it. */
  verifyImage: Image;
  /** The URL of one file on each package mirror of the nodes. One of them must answer. */
  mirrors: string[];
  /** What to say when a source cannot be had. */
  sourceAdvice: string;
  /** Problems with files that the config names, which would otherwise fail the install much later. */
  fileProblems: string[];
  proxy?: Proxy;
}

export interface Proxy {
  /** The URL may hold a password. It is missing where the user has only a CA, or has said `none`. */
  url?: string;
  noProxy: string[];
  caFile?: string;
  /** Whether the stack file has set the URL. Otherwise programs on this host read the environment themselves. */
  configured: boolean;
  /** Whether the stack file has set the exemptions. */
  noProxyConfigured?: boolean;
}
