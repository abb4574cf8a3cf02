/** A failure whose message says all that the user needs. It is shown without a stack trace. */
export class LabError extends Error {
  readonly exitStatus: number = 1;
}

/** The command line or the config is wrong. */
export class UsageError extends LabError {
  override readonly exitStatus: number = 2;
}

/** One thing wrong with the config. The message continues a sentence that starts with the key. */
export interface Problem {
  key: string;
  message: string;
  /** The key is wrong whatever it holds, so also when it is encrypted. */
  anyValue?: boolean;
}

const MOST_SHOWN = 50;

export class ConfigError extends UsageError {
  constructor(
    readonly problems: Problem[],
    where: string,
  ) {
    const count = problems.length === 1 ? "a problem" : `${problems.length} problems`;
    const lines = problems.slice(0, MOST_SHOWN).map(({ key, message }) => `  - ${key} ${message}`);
    if (problems.length > MOST_SHOWN) lines.push(`  and ${problems.length - MOST_SHOWN} more.`);
    super([`${where} has ${count}:`, ...lines].join("\n"));
  }
}

/** The system's reason for a failed file operation, without the error's code and the path. */
export function systemReason(error: unknown): string {
  return messageOf(error).replace(/^\w+: |,.*/g, "");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
