/** What the provider needs to know to run a playbook on the master. */
import type { Connection } from "./node";
import type { Variables } from "./shell";

/** The folder on the first master that Ansible knows as `inventory_dir`. It has the user's files too. */
export const INVENTORY_FOLDER = "/var/lib/okd-lab";

/** `lab diff` sets this variable. It works on what git has, and certificates and keys are often kept out of git. */
export const FILES_MAY_BE_ABSENT = "OKD_LAB_FILES_MAY_BE_ABSENT";

/** A part of a playbook from which a run can carry on. */
export interface Phase {
  /** As `INSTALLER STATUS` prints it. */
  title: string;
  /** The banner that opens it in the log. */
  marker: string;
  /** The playbooks that redo it and all that follows. Without them, the playbook that failed runs again. */
  resume?: string[];
  /** A script that waits until it is worth another try. */
  settle?: string;
}

/** The scripts that a distribution has for its nodes. Each node has its own variables for them, the master first. */
export interface Inspection {
  checks: string;
  evidence: string;
  nodes: { name: string; connection: Connection; variables: Variables }[];
}

/** One playbook with all that it takes to run it on the master. */
export interface PlaybookRun {
  master: Connection;
  /** The installer's folder on the master, where `playbook` is. */
  folder: string;
  playbook: string;
  phases: Phase[];
  inventory: string;
  /** A hash of the user's files beside the inventory. */
  files?: string;
  /** The names of the inventory's variables that Ansible evaluates. */
  expressions?: string[];
  /** The user's variables for single nodes, by node. It has only the nodes that this step answers for. */
  hostVariables?: Record<string, Record<string, unknown>>;
  attempts: number;
  /** The ids of the inventory's disks, and a hash of any variables of the nodes that join. A run for others is not carried on. */
  machines: string[];
  inspection: Inspection;
  /** Parts of the names of tasks that wait for the control plane. */
  waits: string[];
}
