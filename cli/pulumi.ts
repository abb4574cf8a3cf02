import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { parse } from "yaml";
import { homePath } from "../host/paths";
import { findProgram, type Result, run, tryRun } from "../host/run";
import { LabError } from "../plan/errors";
import { ensureToolchain, type Toolchain } from "../toolchain";
import { backendVariables } from "../toolchain/backend";
import { clearEmptyAttributes } from "./file-backend";
import { type Invocation, requireStackFile, say, stackFile } from "./invocation";
import { projectName, requireProject } from "./project";
import { type LabState, readState } from "./state";

/**
 * Pulumi writes a salt into the stack file, which locks everyone else out once it is committed.
 * The state has its own, so the file is put back unless Pulumi has changed more than that.
 */
async function withoutNewSalt<T>(file: string, work: () => Promise<T>): Promise<T> {
  const read = (): string | undefined => (existsSync(file) ? readFileSync(file, "utf8") : undefined);
  const before = read();
  try {
    return await work();
  } finally {
    const after = read();
    if (after !== before && onlySaltAdded(before ?? "", after ?? "")) {
      if (before === undefined) rmSync(file);
      else writeFileSync(file, before);
    }
  }
}

function onlySaltAdded(before: string, after: string): boolean {
  try {
    const { encryptionsalt, ...rest } = parse(after) as Record<string, unknown>;
    return Boolean(encryptionsalt) && isDeepStrictEqual(rest, parse(before) ?? {});
  } catch {
    return false;
  }
}

/** The official command plugin fails on an SSH agent that is gone, although it has its key. */
function withoutDeadAgent(): Record<string, string> {
  return existsSync(process.env.SSH_AUTH_SOCK ?? "") ? {} : { SSH_AUTH_SOCK: "" };
}

/** Pulumi, set up and pointed at one stack. */
export class Pulumi {
  private constructor(
    private readonly invocation: Invocation,
    readonly toolchain: Toolchain,
    /** What it needs in its environment, beside the toolchain's folder on the PATH. */
    readonly env: Record<string, string>,
  ) {}

  /** False where no lab can exist, so that a command need not set Pulumi up to learn that. */
  static mayHaveRun(): boolean {
    return Boolean(findProgram("pulumi") || process.env.PULUMI_BACKEND_URL) || existsSync(homePath("state"));
  }

  static async for(invocation: Invocation, wantsOfficial = false): Promise<Pulumi> {
    stackFile(invocation);
    requireProject();
    const toolchain = await ensureToolchain(say, wantsOfficial);
    return new Pulumi(invocation, toolchain, {
      ...toolchain.env,
      ...backendVariables(toolchain, projectName(), invocation.stack, say),
    });
  }

  /** Makes the stack if it is new. */
  async select(): Promise<void> {
    await this.quietly(["stack", "select", "--create"]);
  }

  async backend(): Promise<string> {
    const named = this.env.PULUMI_BACKEND_URL ?? process.env.PULUMI_BACKEND_URL;
    return named || (JSON.parse(await run("pulumi", ["whoami", "--json"], { env: this.env })) as { url: string }).url;
  }

  /** With the secrets in plain text. */
  async config(): Promise<Record<string, unknown>> {
    const { config } = this.invocation;
    const args = ["config", "--show-secrets", "--json", ...(config ? ["--config-file", config] : [])];
    const all = JSON.parse(await this.quietly(args)) as Record<string, { value: string; objectValue?: unknown }>;
    return Object.fromEntries(Object.entries(all).map(([key, { value, objectValue }]) => [key, objectValue ?? value]));
  }

  /** Undefined for a stack that has a file and was never made. */
  async state(): Promise<LabState | undefined> {
    try {
      return readState(await this.quietly(["stack", "export", "--show-secrets"]));
    } catch (error) {
      if (!(error instanceof LabError && error.message.includes("no stack named"))) throw error;
      requireStackFile(this.invocation);
      return undefined;
    }
  }

  /** Runs a verb on the user's terminal with the user's flags. False if it failed, which Pulumi has then explained. */
  async verb(verb: string, env: Record<string, string> = {}, args: string[] = this.invocation.args): Promise<boolean> {
    const { stack, config } = this.invocation;
    const all = [verb, "--stack", stack, ...(config ? ["--config-file", config] : []), ...args];
    // Ctrl-C reaches Pulumi too, which needs time to finish its steps.
    const stay = (): void => undefined;
    process.on("SIGINT", stay);
    const { status } = await withoutNewSalt(stackFile(this.invocation), () =>
      tryRun("pulumi", all, { env: { ...this.env, ...withoutDeadAgent(), ...env }, interactive: true }),
    );
    process.off("SIGINT", stay);
    if (status !== 0) process.exitCode = 1;
    return status === 0;
  }

  /** Runs a command that must succeed, and gives its output. */
  async quietly(args: string[], env: Record<string, string> = {}, input?: string): Promise<string> {
    const attempt = (): Promise<Result> =>
      withoutNewSalt(stackFile({ ...this.invocation, config: undefined }), () =>
        tryRun("pulumi", [...args, "--stack", this.invocation.stack, "--non-interactive"], {
          env: { ...this.env, ...env },
          input,
        }),
      );
    let result = await attempt();
    if (result.status !== 0 && /: EOF$/m.test(result.stderr)) {
      clearEmptyAttributes(await this.backend());
      result = await attempt();
    }
    if (result.status === 0) return result.stdout;
    // Only a preview says what is wrong on standard output, where an export has its secrets.
    const said = args[0] === "preview" ? result.stdout.replace(/^[^]*\nDiagnostics:\n|\nOutputs:[^]*/g, "") : "";
    throw new LabError(`pulumi ${args[0]}: ${(said + result.stderr).trim().replace(/^error: /, "")}`);
  }
}
