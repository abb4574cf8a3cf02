import { createInterface } from "node:readline/promises";
import { LabError, UsageError } from "../common/errors";
import { type Invocation, warn } from "./invocation";

/** Returns only if the user agrees to the loss, which is named with --yes too. */
export async function confirm({ yes }: Invocation, loss: string): Promise<void> {
  if (yes) return warn(loss);
  if (!process.stdin.isTTY) throw new UsageError(`${loss} There is no terminal to ask on: add --yes to go ahead.`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${loss} Go ahead? [y/N] `).catch(() => "");
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new LabError("Nothing was changed.");
}
