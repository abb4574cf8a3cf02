import type { Role } from "./node";
import type { Cluster, Inputs } from "./resources";
import type { UserLogin } from "./users";

export type LabMachine = Inputs["Domain"] & {
  role: Role;
  /** The names of the images that it has been given. It is undefined until the node is prepared. */
  images?: string[];
};

/** What a finished Lab has recorded for a pack of it. It is a secret in the state. */
export interface LabOrigin {
  /** Its arguments, over those of the pack that it has started from. */
  settings: Record<string, unknown>;
  /** The contents of `install.files` in base64, by name. */
  files: Record<string, string>;
  /** The secret from which Templates' generated parameters follow. */
  seed: string;
  /** A fingerprint of each object of its add-ons and manifests, by its identity. */
  objects: Record<string, string>;
  /** The proxy that its nodes have. */
  proxyUrl?: string;
  /** For a copy: when its pack's certificates run out. */
  expires?: string;
}

/** What a stack's state says of one Lab. Each part is there as soon as an `up` has come that far. */
export interface LabRecord {
  /** In the order of their roles, so the first master comes first. */
  machines: LabMachine[];
  /** The first master's pool. Its name is the lab's name in libvirt. */
  pool?: Inputs["Pool"];
  cluster?: RecordedCluster;
  /** This is there once the admin user has logged in. */
  login?: Inputs["Login"];
  /** The logins beside the admin's, by name. */
  users: Record<string, UserLogin>;
  /** The add-ons that have been proved, and their scripts that only check. */
  proofs: Inputs["Proof"][];
  checks: Inputs["Script"][];
  origin?: LabOrigin;
}

export interface RecordedCluster extends Cluster {
  /** Whether it has a router, a registry and consoles that no `up` has come as far as listing in `services`. */
  servicesUnknown: boolean;
  /** The paths of the certificates that a node may have, and what to do before one expires. */
  certificates: string[];
  renewal: string;
}
