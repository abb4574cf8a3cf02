import { existsSync } from "node:fs";
import { type Invocation, requireStackFile, say } from "./invocation";
import { requireProject } from "./project";
import { ensureToolchain } from "./setup";
import { mayHaveRun, pulumiHome, storedStack } from "./setup/backend";
import { StackCopy } from "./setup/stack-copy";
import { requireOwnStack } from "./setup/stack-owner";
import { MissingStack, StackRunner } from "./setup/stack-runner";
import { type LabState, readState } from "./state";

/** Pulumi, set up and pointed at one stack. */
export class Pulumi extends StackRunner {
  static async for(invocation: Invocation, wantsOfficial = false): Promise<Pulumi> {
    const copy = new StackCopy(invocation);
    requireProject();
    const toolchain = await ensureToolchain(say, wantsOfficial);
    const stored = storedStack(toolchain, invocation.stack);
    requireOwnStack(stored, pulumiHome(toolchain), invocation.stack);
    return new Pulumi(invocation, copy, stored, toolchain);
  }

  /** Opens the stack, unless no lab can exist on this host. Pulumi is then not set up just to learn that. */
  static async open(invocation: Invocation): Promise<{ pulumi?: Pulumi; state?: LabState }> {
    const pulumi = mayHaveRun() ? await Pulumi.for(invocation) : undefined;
    return { pulumi, state: await pulumi?.state() };
  }

  /** The stack's config, with its secrets in plain text. */
  async config(): Promise<Record<string, unknown>> {
    const shown = await this.capture(["config", "--show-secrets", "--json"]);
    const all = JSON.parse(shown) as Record<string, { value: string; objectValue?: unknown }>;
    return Object.fromEntries(Object.entries(all).map(([key, { value, objectValue }]) => [key, objectValue ?? value]));
  }

  /** Undefined for a stack that has a file and was never made. */
  async state(): Promise<LabState | undefined> {
    try {
      return readState(await this.capture(["stack", "export", "--show-secrets"]));
    } catch (error) {
      if (!(error instanceof MissingStack)) throw error;
      requireStackFile(this.invocation);
      return undefined;
    }
  }

  /** Runs a verb on the user's terminal with the user's flags. False if it failed, which Pulumi has then explained. */
  async runOnTerminal(verb: string, env: Record<string, string> = {}, args = this.invocation.args): Promise<boolean> {
    // The official command plugin fails on an SSH agent that is gone, although it has its key.
    const agent = existsSync(process.env.SSH_AUTH_SOCK ?? "") ? {} : { SSH_AUTH_SOCK: "" };
    // Ctrl-C reaches Pulumi too, which needs time to finish its steps.
    const ignore = (): void => undefined;
    process.on("SIGINT", ignore);
    const all = [verb, "--stack", this.invocation.stack, ...args];
    const { status } = await this.runWithConfig(all, { env: { ...agent, ...env }, interactive: true });
    process.off("SIGINT", ignore);
    if (status !== 0) process.exitCode = 1;
    return status === 0;
  }
}
