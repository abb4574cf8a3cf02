import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Connection } from "../../common/node";
import { INVENTORY_FOLDER } from "../../common/playbook";
import { asInput, ROOT_SHELL, type Variables, withVariables } from "../../common/shell";
import type { Attempt } from "../diagnose/phases";
import { runScript, sshWhenUp } from "../ssh";

/** Every attempt of every playbook, on the master. */
export const INSTALL_LOG = "/var/log/okd-lab/install.log";

/** Playbooks that run on the master, detached. The same name and fingerprint find the same job again. */
export class Job {
  constructor(
    private readonly master: Connection,
    private readonly name: string,
    private readonly fingerprint: string,
  ) {}

  /** Does nothing while the job is running. */
  async start(folder: string, inventory: string, { playbooks, settle = "" }: Attempt): Promise<void> {
    const access = { PRIVATE_KEY: this.master.privateKey, HOST_KEY: this.master.hostKey };
    await this.act("start", { ...access, FOLDER: folder, INVENTORY: inventory, PLAYBOOKS: playbooks, SETTLE: settle });
  }

  /** Passes on the latest attempt's output, from its first line to its end. False if the connection broke. */
  async follow(onLine: (line: string) => void): Promise<boolean> {
    const input = asInput(this.script("follow"));
    return (await sshWhenUp(this.master, ROOT_SHELL, () => ({ input, onLine }), 300)).status === 0;
  }

  async stop(): Promise<void> {
    await this.act("stop");
  }

  async exists(): Promise<boolean> {
    return (await this.act("exists")).trim() === "yes";
  }

  /** Whether any playbook has run on this master. */
  async anyRan(): Promise<boolean> {
    return (await this.act("any")).trim() === "yes";
  }

  /** Forgets a job that has succeeded, all but the machines that it ran on. */
  async finish(machines: string): Promise<void> {
    await this.act("finish", { MACHINES: machines });
  }

  /** What the last successful job of this name gave to `finish`. */
  async seen(): Promise<string> {
    return (await this.act("seen")).trim();
  }

  private act(action: string, variables: Variables = {}): Promise<string> {
    return runScript(this.master, `run the ${this.name} job`, this.script(action, variables));
  }

  private script(action: string, variables: Variables = {}): string {
    return withVariables(
      {
        ACTION: action,
        NAME: this.name,
        FINGERPRINT: this.fingerprint,
        LOG: INSTALL_LOG,
        INVENTORY_FOLDER,
        ...variables,
      },
      readFileSync(join(__dirname, "job.sh"), "utf8"),
    );
  }
}
