import { closeSync, existsSync, openSync, readSync } from "node:fs";
import { systemReason, UsageError } from "../common/errors";
import { libvirtName } from "../common/node";
import { hideSecrets } from "../common/redact";
import { MOST_BYTES, projectProblems, type Read, readStackFile, stackFileText } from "../components/config/stack-file";
import { blueprint } from "../components/distributions";
import type { Blueprint } from "../components/distributions/distribution";
import { projectName, readProject, requireProject, stackFileIn, stacksIn } from "./project";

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
  output?: string;
  yes?: boolean;
  force?: boolean;
  /** For `doctor`: check every public source, and not this host. */
  sources?: boolean;
  /** For `list`: the hypervisors, and the lab to remove. */
  uri?: string[];
  remove?: string;
  /** For `users`. */
  csv?: boolean;
  /** For `console`: where the proxy listens, and whether to open a browser. */
  listen?: string;
  browser?: boolean;
  /** For `import`. */
  allNodes?: boolean;
  dropMissingFiles?: boolean;
  /** For `pack`: the snapshot to pack, and the logins that may stay in it. */
  snapshot?: string;
  allowLogin?: string[];
  /** The folder in which the user ran the command. The process itself runs in the project's folder. */
  from: string;
}

/** Prints progress or a warning on standard error, so that standard output holds only results. */
export function say(message: string): void {
  console.error(hideSecrets(message));
}

export function warn(message: string): void {
  say(`warning: ${message}`);
}

export function stackFile({ stack, config }: Invocation): string {
  if (!/^(\w[\w.-]{0,99}\/){0,2}\w[\w.-]{0,99}$/.test(stack)) {
    throw new UsageError(`${JSON.stringify(stack)} is not a stack name. Use letters, digits and . _ -`);
  }
  return config ?? stackFileIn(".", stack);
}

export function requireStackFile(invocation: Invocation): string {
  const file = stackFile(invocation);
  if (!invocation.config && !existsSync(file)) {
    requireProject();
    const stacks = stacksIn(".").join(", ");
    throw new UsageError(`There is no ${file}. Write one (see examples/), or pick a stack: ${stacks}.`);
  }
  return file;
}

export function readStackText(file: string): string {
  const bytes = Buffer.alloc(MOST_BYTES + 1);
  let size = 0;
  try {
    const opened = openSync(file, "r");
    for (let more = 1; more; size += more) more = readSync(opened, bytes, size, bytes.length - size, null);
    closeSync(opened);
  } catch (error) {
    throw new UsageError(`Cannot read the stack file ${file}: ${systemReason(error)}.`);
  }
  return stackFileText(bytes.subarray(0, size), file);
}

/** The config as the stack file has it, with a placeholder for each encrypted value. */
export function readConfig(invocation: Invocation): Read & { file: string } {
  const file = requireStackFile(invocation);
  const project = projectName();
  const { raw, problems } = readStackFile(readStackText(file), file, project);
  return { file, raw, problems: [...problems, ...projectProblems(readProject(".").config, project)] };
}

export function blueprintOf({ stack }: Invocation, { file, raw, problems }: ReturnType<typeof readConfig>): Blueprint {
  return blueprint(raw, file, problems, libvirtName(projectName(), stack));
}

/** The checked lab of the stack file, without Pulumi. */
export function readBlueprint(invocation: Invocation): Blueprint {
  return blueprintOf(invocation, readConfig(invocation));
}
