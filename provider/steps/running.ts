/** What a run tells `lab status` of itself. Both `lab up` and our plugin do so, the latter under plain `pulumi` too. */
import { readFileSync } from "node:fs";
import { homePath } from "../../common/paths";
import { shortName } from "../../common/stack-name";

export interface RunningStep {
  /** The resource's name. */
  name: string;
  /** These three are known only of our own plugin's steps. */
  since?: string;
  doing?: string;
  /** Such as "usually 1m23s to 1m41s here". */
  usual?: string;
}

export interface RunNotice {
  /** Pulumi's word, such as `up` or `destroy`. It is `run` where that cannot be told. */
  command: string;
  since: string;
  steps: RunningStep[];
}

export function noticesFolder(project: string, stack: string): string {
  return homePath("running", project, shortName(stack));
}

/** Pulumi's commands that change a stack, by their names and aliases. */
const COMMANDS = new Map([
  ["up", "up"],
  ["update", "up"],
  ["destroy", "destroy"],
  ["down", "destroy"],
  ["refresh", "refresh"],
]);

/** What a Pulumi process on this host has been asked to do. */
export function commandOf(pid: number): string {
  try {
    const words = readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0");
    return words.flatMap((word) => COMMANDS.get(word) ?? [])[0] ?? "run";
  } catch {
    return "run";
  }
}
