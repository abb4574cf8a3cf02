/** What the provider needs to know to run a playbook on the master. */
import type { Connection } from "./node";
import type { Variables } from "./shell";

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
  attempts: number;
  /** The ids of the inventory's disks. A run for other disks is not carried on. */
  machines: string[];
  inspection: Inspection;
  /** Parts of the names of tasks that wait for the control plane. */
  waits: string[];
}
