import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { LabError } from "../common/errors";
import { homePath } from "../common/paths";
import { shortName } from "../common/stack-name";
import { findProgram } from "../provider/host/programs";
import { type Result, run, tryRun } from "../provider/host/run";
import { type Invocation, readStackText, requireStackFile, say } from "./invocation";
import { projectName, readProject, requireProject } from "./project";
import { ensureToolchain, type Toolchain } from "./setup";
import { askPassphrase, typedPassphrase } from "./setup/ask-passphrase";
import { absoluteUrl, backendVariables, chooseBackend, login, pulumiHome } from "./setup/backend";
import { clearEmptyAttributes } from "./setup/file-backend";
import { stateFile } from "./setup/local-state";
import { StackCopy } from "./setup/stack-copy";
import { claimStack, requireOwnStack, type StoredStack } from "./setup/stack-owner";
import { damagedState, wrongPassphrase, wrongSalt } from "./setup/unreadable-state";
import { type LabState, readState } from "./state";

/** The official command plugin fails on an SSH agent that is gone, although it has its key. */
function withoutDeadAgent(): Record<string, string> {
  return existsSync(process.env.SSH_AUTH_SOCK ?? "") ? {} : { SSH_AUTH_SOCK: "" };
}

function saysThat(error: unknown, words: string): boolean {
  return error instanceof LabError && error.message.includes(words);
}

/** Where the current project keeps this stack. */
export function storedStack(toolchain: Toolchain, stack: string): StoredStack {
  const name = { project: projectName(), stack: shortName(stack) };
  return { ...name, backend: chooseBackend(toolchain, name, readProject(".").backend?.url) };
}

/** Pulumi, set up and pointed at one stack. */
export class Pulumi {
  private constructor(
    private readonly invocation: Invocation,
    private readonly copy: StackCopy,
    readonly stored: StoredStack,
    readonly toolchain: Toolchain,
    /** What it needs in its environment, beside the toolchain's folder on the PATH. */
    readonly env: Record<string, string>,
  ) {}

  /** False where no lab can exist, so that a command need not set Pulumi up to learn that. */
  static mayHaveRun(): boolean {
    if (findProgram("pulumi") || process.env.PULUMI_BACKEND_URL || existsSync(homePath("state"))) return true;
    const homes: Record<string, string>[] = [{}, { PULUMI_HOME: homePath("pulumi") }];
    return Boolean(readProject(".").backend?.url) || homes.some((env) => login({ env }));
  }

  static async for(invocation: Invocation, wantsOfficial = false): Promise<Pulumi> {
    const copy = new StackCopy(invocation);
    requireProject();
    const toolchain = await ensureToolchain(say, wantsOfficial);
    const stored = storedStack(toolchain, invocation.stack);
    requireOwnStack(stored, pulumiHome(toolchain), invocation.stack);
    const env = { ...toolchain.env, ...backendVariables(stored.backend, say) };
    return new Pulumi(invocation, copy, stored, toolchain, env);
  }

  /** A missing stack is made only in our own state folder. In the user's backend it is more likely a wrong name. */
  async select(): Promise<void> {
    if (await this.selectExisting()) return;
    if (this.stored.backend.local) return this.create();
    const { stack } = this.invocation;
    throw new LabError(
      `Your Pulumi backend has no stack ${stack} in the project ${this.stored.project}, and nothing was made there.\n` +
        `Check the backend and the name, which may need its organization: --stack ORG/${shortName(stack)}. ` +
        `To start a new stack, run: pulumi stack init ${stack}`,
    );
  }

  /** For a command that is to build in the stack: makes it in any backend, and marks it as this folder's. */
  async selectToBuild(): Promise<void> {
    if (!(await this.selectExisting())) await this.create();
    claimStack(this.stored);
  }

  private async selectExisting(): Promise<boolean> {
    if (this.stored.backend.local && !existsSync(stateFile(this.stored))) return false;
    try {
      await this.capture(["stack", "select"]);
      return true;
    } catch (error) {
      if (saysThat(error, "no stack named")) return false;
      throw error;
    }
  }

  private async create(): Promise<void> {
    try {
      await this.capture(["stack", "init", "--no-select"]);
    } catch (error) {
      // Another command may have been quicker.
      if (!saysThat(error, "already exists")) throw error;
    }
    await this.capture(["stack", "select"]);
  }

  async backend(): Promise<string> {
    const { backend } = this.stored;
    backend.url ??= absoluteUrl(
      (JSON.parse(await run("pulumi", ["whoami", "--json"], { env: this.env })) as { url: string }).url,
    );
    return backend.url;
  }

  /** With the secrets in plain text. */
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
      if (!saysThat(error, "no stack named")) throw error;
      requireStackFile(this.invocation);
      return undefined;
    }
  }

  /** The program is told of the user's own file, since Pulumi may have saved the copy anew. */
  private variables(more: Record<string, string>): Record<string, string | undefined> {
    const passphrase = typedPassphrase(this.invocation.stack);
    return {
      ...this.env,
      ...(passphrase !== undefined && { PULUMI_CONFIG_PASSPHRASE: passphrase }),
      OKD_LAB_STACK_FILE: this.copy.exists ? this.copy.original : undefined,
      ...more,
    };
  }

  /** Runs a verb on the user's terminal with the user's flags. False if it failed, which Pulumi has then explained. */
  async runOnTerminal(
    verb: string,
    env: Record<string, string> = {},
    args: string[] = this.invocation.args,
  ): Promise<boolean> {
    // Ctrl-C reaches Pulumi too, which needs time to finish its steps.
    const stay = (): void => undefined;
    process.on("SIGINT", stay);
    const { status } = await this.copy.lendFile((file) =>
      tryRun("pulumi", [verb, "--stack", this.invocation.stack, "--config-file", file, ...args], {
        env: this.variables({ ...withoutDeadAgent(), ...env }),
        interactive: true,
      }),
    );
    process.off("SIGINT", stay);
    if (status !== 0) process.exitCode = 1;
    return status === 0;
  }

  /** Runs one command in such a way that Pulumi cannot save the user's stack file. */
  private async attempt(args: string[], more: Record<string, string>, input?: string): Promise<Result> {
    const all = [...args, "--stack", this.invocation.stack, "--non-interactive"];
    const env = this.variables(more);
    const [command, subcommand] = args;
    if (command !== "stack") {
      return this.copy.lendFile(async (file) => {
        const result = await tryRun("pulumi", [...all, "--config-file", file], { env, input });
        return { ...result, stderr: result.stderr.replaceAll(file, this.copy.original) };
      });
    }
    if (subcommand !== "init" && subcommand !== "import") return tryRun("pulumi", all, { env, input });

    // These two have no --config-file, and so run in another folder. Paths that start at the project must hold there.
    const url = await this.backend();
    const passphraseFile = env.PULUMI_CONFIG_PASSPHRASE_FILE ?? process.env.PULUMI_CONFIG_PASSPHRASE_FILE;
    const moved = {
      ...(url.startsWith("file://") && { PULUMI_BACKEND_URL: url }),
      ...(passphraseFile && { PULUMI_CONFIG_PASSPHRASE_FILE: resolve(passphraseFile) }),
    };
    return this.copy.lendProject(this.stored, (cwd) =>
      tryRun("pulumi", all, { cwd, env: { ...env, ...moved }, input }),
    );
  }

  /**
   * With no salt in its file and no secret in its state, a stack takes any passphrase. A mistyped one would then encrypt
   * the lab's keys.
   */
  private async takesAnyPassphrase(): Promise<boolean> {
    if (this.copy.exists && /^encryptionsalt:/m.test(readStackText(this.copy.original))) return false;
    const { stdout } = await this.attempt(["stack", "export"], {});
    return !stdout.includes('"ciphertext"');
  }

  /** Runs a command that must succeed, and gives its output. */
  async capture(args: string[], env: Record<string, string> = {}, input?: string): Promise<string> {
    let result = await this.attempt(args, env, input);
    if (result.status !== 0 && /: EOF$/m.test(result.stderr)) {
      clearEmptyAttributes(await this.backend());
      result = await this.attempt(args, env, input);
    }
    if (result.status !== 0 && result.stderr.includes("passphrase must be set")) {
      await askPassphrase(this.invocation.stack, await this.takesAnyPassphrase());
      result = await this.attempt(args, env, input);
    }
    if (result.status === 0) return result.stdout;
    throw damagedState(this.stored) ?? this.failure(args, result);
  }

  private failure([command, subcommand]: string[], { stdout, stderr }: Result): LabError {
    if (this.stored.backend.local && stderr.includes("incorrect passphrase")) {
      if (subcommand === "export") return wrongPassphrase(this.stored);
      if (subcommand === "init" || command === "config") return wrongSalt(this.copy.original);
    }
    if (typedPassphrase(this.invocation.stack) !== undefined && stderr.includes("incorrect passphrase")) {
      return new LabError(`That is not the passphrase of the stack ${this.invocation.stack}. Run the command again.`);
    }
    // Only a preview says what is wrong on standard output, where an export has its secrets.
    const said = command === "preview" ? stdout.replace(/^[^]*\nDiagnostics:\n|\nOutputs:[^]*/g, "") : "";
    return new LabError(`pulumi ${command}: ${(said + stderr).trim().replace(/^error: /, "")}`);
  }
}
