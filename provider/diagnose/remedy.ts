/**
 * A remedy is a list of steps, of which a reader gets those that fit the log. Steps that lose nothing come first, and
 * one that loses data says so. A step writes one of our commands as `lab doctor`.
 */
import { LAB } from "../../common/command";

export type Distribution = "okd" | "kubeadm";

interface ConditionalStep {
  text: string;
  distribution?: Distribution;
  /** The step speaks of our config keys or commands. */
  needsLab?: boolean;
  /** What the failure's message or proof must show, in lower case. */
  seen?: RegExp;
}

export type Step = string | ConditionalStep;

/** Gives the whole command line for words such as `rebuild NODE`. */
export type CommandWriter = (words: string) => string;

/** For the manual, and for a log that may come from any lab or from none. */
export const withoutStack: CommandWriter = (words) => `${LAB} ${words}`;

/** Whom a remedy is for. */
export interface Reader {
  /** Undefined if the log does not tell. */
  distribution: Distribution | undefined;
  hasLab: boolean;
  command: CommandWriter;
}

export function conditionsOf(step: Step): ConditionalStep {
  return typeof step === "string" ? { text: step } : step;
}

export function okd(step: Step): Step {
  return { ...conditionsOf(step), distribution: "okd" };
}

export function kubeadm(step: Step): Step {
  return { ...conditionsOf(step), distribution: "kubeadm" };
}

export function inLab(step: Step): Step {
  return { ...conditionsOf(step), needsLab: true };
}

export function ifSeen(seen: RegExp, step: Step): Step {
  return { ...conditionsOf(step), seen };
}

export function withCommands(text: string, command: CommandWriter): string {
  return text.replace(/`lab ([^`]+)`/g, (_, words: string) => `\`${command(words)}\``);
}

/** `shown` is the failure's message and proof. */
export function writeRemedy(steps: Step[], reader: Reader, shown: string): string {
  const fitting = steps
    .map(conditionsOf)
    .filter(({ distribution }) => !distribution || distribution === reader.distribution)
    .filter(({ needsLab }) => !needsLab || reader.hasLab)
    .filter(({ seen }) => !seen || seen.test(shown.toLowerCase()));
  return withCommands([...new Set(fitting.map(({ text }) => text))].join("\n"), reader.command);
}
