import { existsSync, readFileSync } from "node:fs";
import { type Blueprint, blueprint } from "../distributions";
import { messageOf, UsageError } from "../plan/errors";
import { readStackFile } from "../plan/stack-file";
import { projectName, requireProject, stackFileIn, stacksIn } from "./project";

/** What the user typed. */
export interface Invocation {
  stack: string;
  /** Positional arguments, and flags that are Pulumi's. */
  args: string[];
  /** A stack file in place of the stack's own. */
  config?: string;
  json?: boolean;
  markdown?: boolean;
  all?: boolean;
  follow?: boolean;
  yes?: boolean;
  /** Where the user stood. The working directory is the project. */
  from: string;
}

/** Set-up chatter and warnings, which keep out of standard output. */
export function say(message: string): void {
  console.error(message);
}

export function stackFile({ stack, config }: Invocation): string {
  if (!/^\w[\w.-]{0,99}$/.test(stack)) {
    throw new UsageError(`${JSON.stringify(stack)} is not a stack name. Use letters, digits and . _ -`);
  }
  return config ?? stackFileIn(".", stack);
}

export function requireStackFile(invocation: Invocation): string {
  const file = stackFile(invocation);
  if (!invocation.config && !existsSync(file)) {
    requireProject();
    throw new UsageError(
      `There is no ${file}. Write one (see examples/), or pick a stack: ${stacksIn(".").join(", ")}.`,
    );
  }
  return file;
}

/** The checked lab of the stack file. */
export function readBlueprint(invocation: Invocation): Blueprint {
  const file = requireStackFile(invocation);
  let text: string;
  try {
    text = readFileSync(file, "utf8");
  } catch (error) {
    throw new UsageError(`Cannot read the stack file ${file}: ${messageOf(error).replace(/^\w+: |,.*/g, "")}.`);
  }
  const { raw, problems } = readStackFile(text, file, projectName());
  return blueprint(raw, file, problems);
}
