import execa from "execa";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { LabError } from "../../common/errors";
import { quote } from "../../common/shell";
import { installAdvice, installedName, searchPath } from "./programs";
import { proxyScope } from "./proxy";
import { HOST_SYSTEM } from "./systems";
import { cancellation } from "./wait";

export interface RunOptions {
  input?: string | Readable;
  cwd?: string;
  /** Variables that are added to this process's. One that is undefined is removed. */
  env?: Record<string, string | undefined>;
  /** Takes standard output line by line, which is then not kept. */
  onLine?: (line: string) => void;
  /** Gives the program our terminal. */
  interactive?: boolean;
  /** The program is killed after this long. */
  limitSeconds?: number;
}

export interface Result {
  status: number;
  stdout: string;
  stderr: string;
  /** Whether the program was killed for exceeding `limitSeconds`. */
  timedOut?: boolean;
}

export class MissingProgram extends LabError {
  constructor(readonly program: string) {
    super(`${program} is not installed. ${installAdvice([program], HOST_SYSTEM)}`);
  }
}

/** A program ran, and ended with a status other than 0. */
export class ProgramError extends LabError {
  constructor(
    readonly program: string,
    readonly args: string[],
    readonly result: Result,
    message = `${[program, ...args].map(quote).join(" ")} failed with status ${result.status}:\n${endOfOutput(result)}`,
  ) {
    super(message);
  }
}

/** Runs a program and reports how it ended. Only a missing program or a cancelled run throws. */
export async function tryRun(program: string, args: string[], options: RunOptions = {}): Promise<Result> {
  cancellation.signal.throwIfAborted();
  const name = installedName(program);
  if (!name) throw new MissingProgram(program);
  const child = execa(name, args, {
    cwd: options.cwd,
    env: { PATH: searchPath(), ...proxyScope.getStore(), ...options.env },
    reject: false,
    timeout: (options.limitSeconds ?? 0) * 1000,
    stripFinalNewline: false,
    buffer: !options.onLine,
    ...(options.interactive ? { stdio: "inherit" } : { input: options.input ?? "" }),
  });
  // A program may end without reading its input; its status tells the rest, which execa's listener would hide.
  child.stdin?.removeAllListeners("error").on("error", () => undefined);
  const stop = (): boolean => child.kill();
  cancellation.signal.addEventListener("abort", stop);
  let streamedStderr = "";
  if (options.onLine && child.stdout) {
    child.stderr?.on("data", (chunk: Buffer) => (streamedStderr = (streamedStderr + chunk).slice(-8192)));
    for await (const line of createInterface({ input: child.stdout, crlfDelay: Infinity })) options.onLine(line);
  }
  const result = await child;
  cancellation.signal.removeEventListener("abort", stop);
  cancellation.signal.throwIfAborted();
  const stderr = result.timedOut
    ? `no answer within ${options.limitSeconds} seconds`
    : (result.stderr ?? streamedStderr);
  return { status: result.exitCode ?? 255, stdout: result.stdout ?? "", stderr, timedOut: result.timedOut };
}

/** The end of what a program said, for an error message. */
export function endOfOutput({ stdout, stderr }: Result): string {
  return (stderr.trim() || stdout.trim()).split("\n").slice(-20).join("\n");
}

/** Runs a program that must succeed, and gives its output. */
export async function run(program: string, args: string[], options: RunOptions = {}): Promise<string> {
  const result = await tryRun(program, args, options);
  if (result.status === 0) return result.stdout;
  throw new ProgramError(program, args, result);
}
