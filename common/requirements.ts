import type { Artefact, Image, PreparedImageRecipe } from "./artefact";
import type { Size } from "./node";

/** What a lab asks of the host and the hypervisor before its first VM is made. */
export interface Requirements {
  /** The lab's name in libvirt, and its first master's hypervisor. */
  name: string;
  uri: string;
  programs: string[];
  /** `domain` is the name in libvirt. `uri` is there for a machine on another hypervisor than the first master's. */
  machines: (Size & { node: string; domain: string; uri?: string })[];
  /** What an install writes to each disk. */
  filledGiB: number;
  storagePath: string;
  allowUndersized: boolean;
  network: { name: string; cidr: string; existing: boolean; bridge?: string; domain: string };
  /** The ranges inside the cluster, by what they are for. */
  ranges: Record<string, string>;
  artefacts: Artefact[];
  images: Image[];
  preparedImage?: PreparedImageRecipe;
  /** An `up` can do without it. */
  client: Artefact;
  /** The image of the pods that `lab verify` starts. An `up` does not ask for it. */
  verifyImage: Image;
  /** Copies of a file that the nodes will fetch. One must answer. */
  mirrors: string[];
  /** What to say when a source cannot be had. */
  sourceAdvice: string;
  /** Settings that the installer would take, and fail on much later. */
  fileProblems: string[];
  proxy?: Proxy;
}

export interface Proxy {
  /** It may hold a password. Missing where the user has only a CA, or has said `none`. */
  url?: string;
  noProxy: string[];
  caFile?: string;
  /** Whether the stack file has set the URL. Otherwise programs on this host read the environment themselves. */
  configured: boolean;
  /** Whether the stack file has set the exemptions. */
  noProxyConfigured?: boolean;
}
