/**
 * Runs Pulumi's commands on one stack, in such a way that Pulumi cannot save the user's stack file. The Automation API
 * cannot do that, and its import leaves the state in a temporary file that other users can read.
 */
import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { WhoAmIResult } from "@pulumi/pulumi/automation";
import { LabError } from "../../common/errors";
import { type Result, run, type RunOptions, tryRun } from "../../provider/host/run";
import { type Invocation, readStackText, say } from "../invocation";
import type { Toolchain } from ".";
import { askPassphrase, typedPassphrase } from "./ask-passphrase";
import { absoluteUrl, backendVariables, type StoredStack } from "./backend";
import { clearEmptyAttributes } from "./file-backend";
import type { StackCopy } from "./stack-copy";
import { damagedState, wrongPassphrase, wrongSalt } from "./unreadable-state";

export class MissingStack extends LabError {}
export class StackExists extends LabError {}

export class StackRunner {
  /** What Pulumi needs in its environment, beside the toolchain's folder on the PATH. */
  readonly env: Record<string, string>;

  protected constructor(
    readonly invocation: Invocation,
    private readonly copy: StackCopy,
    readonly stored: StoredStack,
    readonly toolchain: Toolchain,
  ) {
    this.env = { ...toolchain.env, ...backendVariables(stored.backend, say) };
  }

  /** The backend's URL. Pulumi is asked only if its files do not tell. */
  async backend(): Promise<string> {
    const { backend } = this.stored;
    if (backend.url !== undefined) return backend.url;
    const { url = "" } = JSON.parse(await run("pulumi", ["whoami", "--json"], { env: this.env })) as WhoAmIResult;
    backend.url = absoluteUrl(url);
    return backend.url;
  }

  /** Runs a command that must succeed, and gives its output. */
  async capture(args: string[], env: Record<string, string> = {}, input?: string): Promise<string> {
    let result = await this.attempt(args, { env, input });
    if (result.status !== 0 && /: EOF$/m.test(result.stderr)) {
      clearEmptyAttributes(await this.backend());
      result = await this.attempt(args, { env, input });
    }
    if (result.status !== 0 && result.stderr.includes("passphrase must be set")) {
      await askPassphrase(this.invocation.stack, await this.takesAnyPassphrase());
      result = await this.attempt(args, { env, input });
    }
    if (result.status === 0) return result.stdout;
    throw damagedState(this.stored) ?? this.failure(args, result);
  }

  /** Gives an export of this stack with its secrets in plain text. Pulumi decrypts only a stack, so a throwaway one is made. */
  async decrypt(exported: string): Promise<string> {
    const { PULUMI_CONFIG_PASSPHRASE_FILE: passphraseFile } = { ...process.env, ...this.env };
    return this.copy.lendProject(this.stored, async (cwd) => {
      const env = {
        PULUMI_BACKEND_URL: `file://${cwd}`,
        ...(passphraseFile && { PULUMI_CONFIG_PASSPHRASE_FILE: resolve(passphraseFile) }),
      };
      const onStack = async (args: string[], more: RunOptions = {}): Promise<string> => {
        const all = ["stack", ...args, "--stack", this.stored.stack, "--non-interactive"];
        const result = await this.run(all, { cwd, ...more, env: { ...env, ...more.env } });
        if (result.status !== 0) throw this.failure(all, result);
        return result.stdout;
      };
      // The export says how it is encrypted, so the new stack needs neither the stack file's settings nor its passphrase.
      await rm(join(cwd, `Pulumi.${this.stored.stack}.yaml`));
      await onStack(["init", "--no-select"], { env: { PULUMI_CONFIG_PASSPHRASE: "throwaway" } });
      await onStack(["import"], { input: exported });
      return onStack(["export", "--show-secrets"]);
    });
  }

  /** For a command that takes `--config-file`. */
  protected runWithConfig([command = "", ...rest]: string[], options: RunOptions): Promise<Result> {
    return this.copy.lendFile(async (file) => {
      const result = await this.run([command, "--config-file", file, ...rest], options);
      return { ...result, stderr: result.stderr.replaceAll(file, this.copy.original) };
    });
  }

  private run(args: string[], options: RunOptions): Promise<Result> {
    const passphrase = typedPassphrase(this.invocation.stack);
    const env = {
      ...this.env,
      ...(passphrase !== undefined && { PULUMI_CONFIG_PASSPHRASE: passphrase }),
      // The program reads the user's own file, since Pulumi may have saved the copy anew.
      OKD_LAB_STACK_FILE: this.copy.exists ? this.copy.original : undefined,
      ...options.env,
    };
    return tryRun("pulumi", args, { ...options, env });
  }

  private async attempt(given: string[], options: RunOptions): Promise<Result> {
    const args = [...given, "--stack", this.invocation.stack, "--non-interactive"];
    const [command, subcommand] = given;
    if (command !== "stack") return this.runWithConfig(args, options);
    if (subcommand !== "init" && subcommand !== "import") return this.run(args, options);

    // These two have no --config-file, and so run in another folder. Paths that start at the project must hold there.
    const url = await this.backend();
    const { PULUMI_CONFIG_PASSPHRASE_FILE: passphraseFile } = { ...process.env, ...this.env, ...options.env };
    const env = {
      ...options.env,
      ...(url.startsWith("file://") && { PULUMI_BACKEND_URL: url }),
      ...(passphraseFile && { PULUMI_CONFIG_PASSPHRASE_FILE: resolve(passphraseFile) }),
    };
    return this.copy.lendProject(this.stored, (cwd) => this.run(args, { ...options, cwd, env }));
  }

  /** True with no salt in the stack file and no secret in the state. A mistyped passphrase would then encrypt the keys. */
  private async takesAnyPassphrase(): Promise<boolean> {
    if (this.copy.exists && /^encryptionsalt:/m.test(readStackText(this.copy.original))) return false;
    const { stdout } = await this.attempt(["stack", "export"], {});
    return !stdout.includes('"ciphertext"');
  }

  private failure([command, subcommand]: string[], { stdout, stderr }: Result): LabError {
    const { stack } = this.invocation;
    if (stderr.includes("incorrect passphrase")) {
      const { local } = this.stored.backend;
      if (local && subcommand === "export") return wrongPassphrase(this.stored);
      if (local && (subcommand === "init" || command === "config")) return wrongSalt(this.copy.original);
      if (typedPassphrase(stack) !== undefined) {
        return new LabError(`That is not the passphrase of the stack ${stack}. Run the command again.`);
      }
    }
    // Only a preview says what is wrong on standard output, where an export has its secrets.
    const said = command === "preview" ? stdout.replace(/^[^]*\nDiagnostics:\n|\nOutputs:[^]*/g, "") : "";
    const message = `pulumi ${command}: ${(said + stderr).trim().replace(/^error: /, "")}`;
    if (stderr.includes("no stack named")) return new MissingStack(message);
    return stderr.includes("already exists") ? new StackExists(message) : new LabError(message);
  }
}
